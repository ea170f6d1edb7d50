// A browser may never tell of the release, as when a menu opens over the page.
const LONGEST_CLICK_MS = 10_000;

let click;
let release;

/** A button that is drawn anew between press and release loses its click, so fresh data waits for this. */
export const clickEnded = () => click;

addEventListener('pointerdown', ({ button, target }) => {
	if (button !== 0 || !target.closest('button')) return;
	release?.();
	click = new Promise((resolve) => {
		// The click event comes after the release.
		release = () => setTimeout(resolve);
		setTimeout(resolve, LONGEST_CLICK_MS);
	});
});
for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => release?.());
