import { z } from 'zod';
import { defineAction } from '../../engine/action.ts';
import { keyword } from '../../workflow/format/fields.ts';
import { flattened, previewOf, repositoryOf } from '../scm/action.ts';
import { type FileToWrite, requireRepository } from '../scm/commit.ts';
import { inRepository, linksOutput } from '../scm/fields.ts';
import { commitStarters, starterFields } from './starter-files.ts';
import { LANGUAGES, type Toolchain, TOOLCHAINS } from './toolchains.ts';
import { yamlFile } from './yaml-file.ts';

const command = z.string().min(1).optional().describe("Default: the language's usual one");

const input = inRepository({
  type: keyword('github-actions', 'gitlab-ci').describe('Gitea runs `github-actions` too'),
  language: keyword(...LANGUAGES).default('node'),
  buildCommand: command,
  testCommand: command,
  ...starterFields,
});
type Input = z.output<typeof input>;

function githubWorkflow({ setUp, build, test }: Toolchain, branch: string): FileToWrite {
  const steps = [
    { uses: 'actions/checkout@v4' },
    ...(setUp ? [setUp] : []),
    { name: 'Build', run: build },
    { name: 'Test', run: test },
  ];
  return yamlFile('.github/workflows/ci.yml', {
    name: 'CI',
    on: { push: { branches: [branch] }, pull_request: { branches: [branch] } },
    permissions: { contents: 'read' },
    jobs: { build: { 'runs-on': 'ubuntu-latest', steps } },
  });
}

/** Each job starts in a new container, so the tests need what the build installs once more. */
function gitlabPipeline({ image, build, test }: Toolchain): FileToWrite {
  return yamlFile('.gitlab-ci.yml', {
    default: { image },
    stages: ['build', 'test'],
    build: { stage: 'build', script: [build] },
    test: { stage: 'test', before_script: [build], script: [test] },
  });
}

function ciFile({ type, language, buildCommand, testCommand }: Input, defaultBranch: string): FileToWrite {
  const usual = TOOLCHAINS[language];
  const toolchain = { ...usual, build: buildCommand ?? usual.build, test: testCommand ?? usual.test };
  return type === 'gitlab-ci' ? gitlabPipeline(toolchain) : githubWorkflow(toolchain, defaultBranch);
}

export const ciBootstrap = defineAction({
  id: 'ci.bootstrap',
  description: 'Writes a GitHub workflow or a GitLab pipeline that builds and tests.',
  input,
  output: z.object({ ciFile: z.string(), links: linksOutput }),
  preview: (given) => previewOf([ciFile(given, flattened(given).defaultBranch ?? 'main')]),
  repeatable: true,
  async handler(given, context) {
    const repository = await repositoryOf(given, context);
    const file = ciFile(
      given,
      flattened(given).defaultBranch ?? (await requireRepository(repository)).defaultBranch,
    );
    const { links } = await commitStarters(repository, given, context, {
      message: `ci: add ${file.path}`,
      files: [file],
    });
    return { ciFile: file.path, links };
  },
});
