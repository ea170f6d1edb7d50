export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(2).filter(Boolean);

// Strings become text nodes. Nothing on this page is ever parsed as HTML.
function fill(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function') element.addEventListener(name, value);
		else element.setAttribute(name, value);
	}
	element.append(...present(children));
	return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
	fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const quiet = (text) => html('p', { class: 'quiet' }, text);

const keyed = (parent, key) => parent.querySelector(`[data-key="${CSS.escape(key)}"]`);

export const focusOn = (parent, key) => keyed(parent, key)?.focus({ preventScroll: true });

/** Replaces the children. Whatever has a `data-key` keeps the keyboard's focus, and a `.scrolls` its position. */
export function redraw(parent, ...children) {
	const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
	const scrolled = [...parent.querySelectorAll('.scrolls')].map((box) => [
		box.dataset.key,
		box.scrollLeft,
		box.scrollTop,
	]);
	parent.replaceChildren(...present(children));
	for (const [key, left, top] of scrolled) keyed(parent, key)?.scrollTo(left, top);
	if (focused) focusOn(parent, focused);
}

export function drawTabs(parent, names, chosen, choose) {
	const tab = (name) =>
		html('button', { 'aria-pressed': name === chosen, 'data-key': name, click: () => choose(name) }, name);
	redraw(parent, names.map(tab));
}

/** Shows a sentence in a banner, or with none hides the banner. */
export function tell(id, sentence = '') {
	const banner = byId(id);
	banner.hidden = !sentence;
	if (banner.textContent !== sentence) banner.textContent = sentence;
}

/** Does what a button asks for, once, and shows a refusal in the banner. */
export async function press(button, bannerId, work) {
	if (button.ariaDisabled === 'true') return;
	button.ariaDisabled = 'true';
	tell(bannerId);
	try {
		await work();
	} catch (error) {
		tell(bannerId, error.message);
	} finally {
		button.ariaDisabled = null;
	}
}
