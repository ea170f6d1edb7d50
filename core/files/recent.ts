/** A map that keeps only its newest entries, for a cache in a process that runs for months. */
export class Recent<Value> {
	private readonly entries = new Map<string, Value>();

	constructor(private readonly most: number) {}

	get(key: string): Value | undefined {
		return this.entries.get(key);
	}

	set(key: string, value: Value): void {
		this.entries.delete(key);
		this.entries.set(key, value);
		if (this.entries.size > this.most) this.entries.delete(this.entries.keys().next().value!);
	}
}
