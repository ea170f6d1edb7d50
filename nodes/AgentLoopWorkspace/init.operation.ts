import { initProject } from '../../core/loop/init';
import type { Operation } from '../shared/operation';

export const init: Operation = {
	name: 'Init',
	value: 'init',
	action: 'Set up the board of a project',
	description: 'Lay out the board and the skills, and propose settings, without overwriting a file',
	fields: [
		{
			displayName: 'Language',
			name: 'language',
			type: 'options',
			options: [
				{ name: 'As Configured', value: '' },
				{ name: 'Chinese', value: 'zh' },
				{ name: 'English', value: 'en' },
			],
			default: '',
			description: 'The language of templates and records',
		},
	],
	run: (item) => initProject(item.repo, { lang: item.choice('language', ['en', 'zh']) }),
};
