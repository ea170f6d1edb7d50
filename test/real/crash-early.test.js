const { testCrashes } = require('../support/crash-points');

testCrashes([
	['claim', 'claim'],
	['develop', 'implement'],
]);
