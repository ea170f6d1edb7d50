/** Terms in order, and the slots of each. */
export interface SavedPostings {
	terms: string[];
	slots: string[];
}

/**
 * For each term, one slot per occurrence. What was saved is searched where it lies, and a term's slots are parsed
 * only if a query asks for it: a map of all terms would take longer to build than a query takes.
 */
export class Postings {
	private readonly added = new Map<string, string>();

	constructor(private readonly saved: SavedPostings = { terms: [], slots: [] }) {}

	private savedSlots(term: string): string {
		const { terms, slots } = this.saved;
		let [low, high] = [0, terms.length];
		while (low < high) {
			const middle = (low + high) >> 1;
			if (terms[middle] < term) low = middle + 1;
			else high = middle;
		}
		return terms[low] === term ? slots[low] : '';
	}

	private slotsOf(term: string): string {
		return this.savedSlots(term) + (this.added.get(term) ?? '');
	}

	add(terms: string[], slot: number): void {
		const written = `${slot.toString(36)} `;
		for (const term of terms) this.added.set(term, (this.added.get(term) ?? '') + written);
	}

	/** How often a term occurs in each slot that holds it. Some of those slots may be empty by now. */
	occurrences(term: string): Map<number, number> {
		const counts = new Map<number, number>();
		for (const written of this.slotsOf(term).split(' ').slice(0, -1)) {
			const slot = parseInt(written, 36);
			counts.set(slot, (counts.get(slot) ?? 0) + 1);
		}
		return counts;
	}

	terms(): string[] {
		return this.saved.terms.concat([...this.added.keys()].filter((term) => !this.savedSlots(term)));
	}

	toJSON(): SavedPostings {
		const terms = this.terms().sort();
		return { terms, slots: terms.map((term) => this.slotsOf(term)) };
	}
}
