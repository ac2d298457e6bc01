import { findProject } from '../../../access/documents.ts';
import type { Db } from '../../../database/database.ts';
import { requireReach } from '../../../delivery/actions/authority.ts';
import { requireBranch } from '../../../delivery/branches.ts';
import { requireBuild } from '../../../delivery/builds.ts';
import type { Subject } from '../../../delivery/events.ts';
import { type BranchKey, pathOfBuild } from '../../../delivery/names.ts';
import { versionIn } from '../../../delivery/patterns.ts';
import { findPromotion, type Promotion } from '../../../delivery/promotions.ts';
import { findValidation } from '../../../delivery/validations.ts';
import type { Asker } from '../../../engine/worker/look-ups.ts';
import { asText, mapValues, valueAt } from '../../../workflow/json.ts';
import { ENTITIES } from '../events.ts';
import { sinceBuild, sinceLastPromotion } from './changelogs.ts';
import type { Reading, Source, Value } from './reading.ts';
import { pick, refuse } from './syntax.ts';

interface Entity {
  noun: string;
  /** Its name as people know it, and its page. */
  show(reading: Reading): [label: string, page: Subject];
  /** Its names from the project down. */
  path(reading: Reading): string[];
  describe(reading: Reading, db: Db, asker: Asker): Promise<string | null | undefined>;
  sources?: Record<string, Source>;
}

const branchKey = (reading: Reading): BranchKey => ({
  branch: reading.need('branch'),
  project: reading.need('project'),
});
const labelOfBuild = (reading: Reading): string => reading.subject.release ?? reading.need('build');
const pageOfBranch = ({ subject: { project, branch } }: Reading): Subject => ({ project, branch });
const pageOfBuild = (reading: Reading): Subject => ({
  ...pageOfBranch(reading),
  build: reading.subject.build,
});
const pathOf =
  (...keys: ('branch' | 'build' | 'level' | 'stamp')[]) =>
  (reading: Reading): string[] => [reading.need('project'), ...keys.map((key) => reading.need(key))];

async function promotionIn(reading: Reading, db: Db): Promise<Promotion> {
  const promotion = await findPromotion(db, reading.need('promotion'));
  return promotion?.project === reading.need('project')
    ? promotion
    : refuse('the promotion is not there any more');
}

const linked: Source = (reading) =>
  reading.later(async (db, { context }) => {
    const { term } = reading;
    const { links } = await requireBuild(db, reading.buildKey);
    const link = links.find(
      ({ project, qualifier }) => project === term.need('project') && qualifier === term.get('qualifier'),
    );
    if (!link) return '';
    const mode = term.choice('mode', 'name', 'release', 'auto');
    if (mode === 'name') return reading.link(link.build, link);
    await requireReach(context, 'view', link.project);
    const { release } = await requireBuild(db, link);
    return reading.link(
      release ?? (mode === 'auto' ? link.build : refuse(`${pathOfBuild(link)} has no release label`)),
      link,
    );
  });

const meta: Source = (reading) =>
  reading.later(async (db) => {
    const { term, out } = reading;
    const key = [term.get('category'), term.need('name')].filter(Boolean).join('/');
    const value = valueAt((await requireBuild(db, reading.buildKey)).meta, [key]) as string | undefined;
    if (value === undefined) return term.flag('error') ? refuse(`the build has no meta entry "${key}"`) : '';
    return out.link(value, term.flag('link') && /^https?:\/\//.test(value) ? value : undefined);
  });

const TABLE: Record<keyof typeof ENTITIES, Entity> = {
  project: {
    noun: 'project',
    show: (reading) => [reading.need('project'), { project: reading.need('project') }],
    path: pathOf(),
    describe: async (reading, _db, { context }) =>
      (await findProject(await context.store.configuration.current(), reading.need('project')))?.description,
  },
  branch: {
    noun: 'branch',
    show: (reading) => [reading.need('branch'), pageOfBranch(reading)],
    path: pathOf('branch'),
    describe: async (reading, db) => (await requireBranch(db, branchKey(reading))).description,
    sources: {
      scmBranch: (reading) =>
        reading.later(async (db) =>
          reading.out.text((await requireBranch(db, branchKey(reading))).scmBranch ?? reading.need('branch')),
        ),
      version: (reading) =>
        reading.out.text(versionIn(reading.need('branch')) ?? reading.term.get('default') ?? ''),
    },
  },
  build: {
    noun: 'build',
    show: (reading) => [labelOfBuild(reading), pageOfBuild(reading)],
    path: pathOf('branch', 'build'),
    describe: async (reading, db) => (await requireBuild(db, reading.buildKey)).description,
    sources: {
      release: (reading) => reading.out.text(reading.need('build') && (reading.subject.release ?? '')),
      changelog: sinceBuild,
      linked,
      meta,
    },
  },
  promotionLevel: {
    noun: 'promotion level',
    show: (reading) => [reading.need('level'), pageOfBranch(reading)],
    path: pathOf('branch', 'level'),
    describe: async (reading, db) =>
      (await requireBranch(db, branchKey(reading))).levels.find((one) => one.name === reading.need('level'))
        ?.description,
  },
  promotionRun: {
    noun: 'promotion run',
    show: (reading) => [
      `${labelOfBuild(reading)}/${reading.need('level')}`,
      { ...pageOfBuild(reading), promotion: reading.subject.promotion },
    ],
    path: pathOf('branch', 'build', 'level'),
    describe: async (reading, db) => (await promotionIn(reading, db)).description,
    sources: {
      field: (reading) =>
        reading.later(async (db) =>
          reading.out.text(
            asText(valueAt((await promotionIn(reading, db)).fields, [reading.term.need('name')]) ?? ''),
          ),
        ),
      changelog: sinceLastPromotion,
      semanticChangelog: sinceLastPromotion,
    },
  },
  validationStamp: {
    noun: 'validation stamp',
    show: (reading) => [reading.need('stamp'), pageOfBranch(reading)],
    path: pathOf('branch', 'stamp'),
    describe: async (reading, db) =>
      (await requireBranch(db, branchKey(reading))).stamps.find((one) => one.name === reading.need('stamp'))
        ?.description,
  },
  validationRun: {
    noun: 'validation run',
    show: (reading) => [reading.need('stamp') && `#${reading.subject.number ?? 1}`, pageOfBuild(reading)],
    path: pathOf('branch', 'build', 'stamp'),
    async describe(reading, db) {
      const validation = await findValidation(db, reading.need('validation'));
      return validation?.project === reading.need('project')
        ? validation.history.at(-1)?.description
        : undefined;
    },
  },
};

function render(entity: Entity, reading: Reading): Value {
  const { term, out } = reading;
  if (term.field === undefined) return reading.link(...entity.show(reading));
  const sources: Record<string, Source> = {
    name: () => out.text(entity === TABLE.build ? reading.need('build') : entity.show(reading)[0]),
    qualifiedLongName: () => out.text(`${entity.noun} ${entity.path(reading).join('/')}`),
    description: () =>
      reading.later(async (db, asker) =>
        out.text((await entity.describe(reading, db, asker)) || (term.get('default') ?? '')),
      ),
    meta: () => (term.flag('error') ? refuse('only builds have meta entries') : ''),
    ...entity.sources,
  };
  return pick(`field of ${term.key}`, term.field, sources)(reading);
}

/** The most specific thing that the event names. */
function principalEntity(reading: Reading): Entity {
  const { subject } = reading;
  const keys = [
    'validationRun',
    'promotionRun',
    'build',
    'validationStamp',
    'promotionLevel',
    'branch',
  ] as const;
  return TABLE[keys.find((key) => subject[ENTITIES[key][1]] !== undefined) ?? 'project'];
}

export const ENTITY_SOURCES: Record<string, Source> = {
  ...mapValues<Entity, Source>(TABLE, (entity) => (reading) => render(entity, reading)),
  entity: (reading) => render(principalEntity(reading), reading),
};
