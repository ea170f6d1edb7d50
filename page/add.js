import { byId, press } from './dom.js';
import { act } from './server.js';

const dialog = byId('new');
const form = dialog.querySelector('form');

const split = (text, separator) => text.split(separator).flatMap((part) => part.trim() || []);

form.addEventListener('submit', (event) => {
	event.preventDefault();
	const { title, goal, paths, commands, dependsOn, priority } = Object.fromEntries(new FormData(form));
	press(form.querySelector('button'), 'new-fault', async () => {
		await act('add', {
			title,
			goal,
			paths: split(paths, '\n'),
			commands: split(commands, '\n'),
			dependsOn: split(dependsOn, /[\s,]/),
			priority: priority || undefined,
		});
		form.reset();
		dialog.close();
	});
});

export const openNewCard = () => dialog.showModal();
