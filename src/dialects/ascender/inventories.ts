import type { Feed, Inventory } from '../../actions/ansible/inventory-format.ts';
import { API_VERSION } from '../../workflow/format/fields.ts';
import { asText } from '../../workflow/json.ts';
import { type Key, keyOf, organizationKey, projectOfObject } from './keys.ts';
import type { AscenderInventory, InventorySource } from './objects.ts';
import { compact, noteOthers, type Place, variablesText } from './place.ts';
import { templatesAt } from './variables.ts';
import { referWithin } from './prompts.ts';

const PLUGINS: Partial<Record<string, string>> = {
  ec2: 'amazon.aws.aws_ec2',
  gce: 'google.cloud.gcp_compute',
  azure_rm: 'azure.azcollection.azure_rm',
  vmware: 'community.vmware.vmware_vm_inventory',
  openstack: 'openstack.cloud.openstack',
  satellite6: 'theforeman.foreman.foreman',
  rhv: 'ovirt.ovirt.ovirt',
};

function readFeed(given: InventorySource, project: string | undefined, place: Place): Feed | undefined {
  const { source, source_project: from } = given;
  noteOthers(place, given.related, []);
  if (given.credential) {
    place.at('credential').note("is not translated; set its variables in the workers' environment");
  }
  if (given.update_on_launch) {
    place
      .at('update_on_launch')
      .note('is not translated; put an ansible.inventorySync step before the playbook');
  }
  if (source === 'scm' && from) {
    return compact({
      source: referWithin(project, 'project', from, place.at('source_project')),
      path: given.source_path,
    });
  }
  const plugin = {
    ...compact({ plugin: PLUGINS[source ?? ''] }),
    ...templatesAt(place.at('source_vars'), given.source_vars),
  };
  if (plugin.plugin) return { plugin };
  place.note(`inventory source "${given.name}" is left out, as it names neither a project nor a plugin`);
  return undefined;
}

/** `elsewhere` are its sources from the export's own list of them. */
export function readInventory(
  given: AscenderInventory,
  place: Place,
  elsewhere: readonly [InventorySource, Place][] = [],
): Inventory {
  const { name, description, related = {} } = given;
  const project = projectOfObject(given);
  const [hosts, groups] = [related.hosts ?? [], related.groups ?? []];
  if (given.kind) {
    place.at('kind').note(`a ${given.kind} inventory keeps only the hosts that are in the file`);
  }
  noteOthers(place, related, ['hosts', 'groups', 'inventory_sources']);
  const namesOf = (keys: readonly Key[] | null | undefined): string[] => (keys ?? []).map((key) => key.name);
  const members = new Map(groups.map((group) => [group.name, new Set(namesOf(group.related?.hosts))]));
  for (const host of hosts) {
    for (const group of namesOf(host.related?.groups)) members.get(group)?.add(host.name);
  }
  const variablesOf = (list: 'hosts' | 'groups', index: number): ReturnType<typeof templatesAt> =>
    templatesAt(place.at('related', list, index, 'variables'), related[list]![index]!.variables);
  const nested = (related.inventory_sources ?? []).map((one, index): [InventorySource, Place] => [
    one,
    place.at('related', 'inventory_sources', index),
  ]);
  const feeds = [...nested, ...elsewhere].map(
    ([source, at]) => [source.name, readFeed(source, project, at)] as const,
  );
  return {
    apiVersion: API_VERSION,
    kind: 'Inventory',
    name,
    ...compact({
      project,
      description,
      vars: templatesAt(place.at('variables'), given.variables),
      hosts: Object.fromEntries(hosts.map((host, index) => [host.name, variablesOf('hosts', index)])),
      groups: Object.fromEntries(
        groups.map((group, index) => [
          group.name,
          compact({
            hosts: [...members.get(group.name)!],
            children: namesOf(group.related?.children),
            vars: variablesOf('groups', index),
          }),
        ]),
      ),
      disabled: hosts.flatMap((host) => (host.enabled === false ? host.name : [])),
      feeds: compact(Object.fromEntries(feeds)) as Inventory['feeds'],
    }),
  };
}

export function showInventory({
  name,
  project,
  description = '',
  vars,
  hosts = {},
  groups = {},
  disabled = [],
  feeds = {},
}: Inventory): AscenderInventory {
  const inventory = keyOf('inventory', name, project);
  const keyFor =
    (type: string) =>
    (one: string): Key => ({ name: one, inventory, type });
  const member = (
    type: string,
    one: string,
  ): { name: string; description: string; inventory: Key; natural_key: Key } => ({
    name: one,
    description: '',
    inventory,
    natural_key: {
      ...(type === 'inventory_source' && { organization: organizationKey(project) }),
      ...keyFor(type)(one),
    },
  });
  const hostNames = new Set([
    ...Object.keys(hosts),
    ...Object.values(groups).flatMap((group) => group.hosts ?? []),
  ]);
  return {
    name,
    description,
    organization: organizationKey(project),
    kind: '',
    variables: variablesText(vars),
    related: {
      hosts: Array.from(hostNames, (host) => ({
        ...member('host', host),
        enabled: !disabled.includes(host),
        variables: variablesText(hosts[host]),
      })),
      groups: Object.entries(groups).map(([group, { hosts: own = [], children = [], vars: variables }]) => ({
        ...member('group', group),
        variables: variablesText(variables),
        related: { hosts: own.map(keyFor('host')), children: children.map(keyFor('group')) },
      })),
      inventory_sources: Object.entries(feeds).map(([feed, { source, path = '', plugin }]) => ({
        ...member('inventory_source', feed),
        source: plugin
          ? (Object.keys(PLUGINS).find((key) => PLUGINS[key] === asText(plugin.plugin ?? '')) ?? 'file')
          : 'scm',
        source_project: source === undefined ? null : keyOf('project', source, project),
        source_path: path,
        source_vars: variablesText(plugin),
      })),
    },
    natural_key: inventory,
  };
}
