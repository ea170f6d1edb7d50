const { testCrashes } = require('../support/crash-points');

testCrashes(['verify', 'review', 'merge', 'archive'].map((step) => [step, step]));
