import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';

// A page's sheet stays loaded after the page is left, and would then restyle the next.
it('defines each class in one style sheet', () => {
  const classes = globSync('web/**/*.css').flatMap((file) => [
    ...new Set(readFileSync(file, 'utf8').match(/^\.[\w-]+(?= \{)/gm)),
  ]);
  expect(classes).toContain('.history');
  expect(classes.filter((name, index) => classes.indexOf(name) < index)).toEqual([]);
});
