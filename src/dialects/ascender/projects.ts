import { API_VERSION } from '../../workflow/format/fields.ts';
import type { StoredSource } from '../../workspaces/stored-sources.ts';
import { keyOf, organizationKey, projectOfObject } from './keys.ts';
import type { Project } from './objects.ts';
import { compact, noteOthers, type Place } from './place.ts';
import type { Showing } from './showing.ts';

/** What Ascender calls a project is a source. Undefined for one that is kept in anything but Git or a folder. */
export function readProject(given: Project, place: Place): StoredSource | undefined {
  const { name, description, scm_type: type, credential } = given;
  noteOthers(place, given.related, []);
  if (type && type !== 'git') {
    place
      .at('scm_type')
      .note(`project "${name}" is left out, as only Git and manual projects are translated`);
    return undefined;
  }
  const whereabouts = type
    ? {
        url: given.scm_url,
        ref: given.scm_branch,
        connection: credential && place.at('credential').refer('credential', credential),
      }
    : { folder: given.local_path };
  const project = projectOfObject(given);
  return {
    apiVersion: API_VERSION,
    kind: 'Source',
    name,
    ...compact({ project, description, ...whereabouts }),
  };
}

export function showProject(source: StoredSource, showing: Showing): Project {
  const { name, project, url, connection } = source;
  if ((source.repo ?? source.path) !== undefined) {
    showing.note('a project has a URL, and neither "repo" nor "path"');
  }
  return {
    name,
    description: source.description ?? '',
    organization: organizationKey(project),
    scm_type: (url ?? source.repo) === undefined ? '' : 'git',
    scm_url: url ?? '',
    scm_branch: source.ref ?? '',
    local_path: source.folder ?? '',
    credential: connection === undefined ? null : showing.credential(connection, 'scm', project),
    natural_key: keyOf('project', name, project),
  };
}
