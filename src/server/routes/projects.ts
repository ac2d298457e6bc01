import { z } from 'zod';
import { findProject, noSuchProject, projectsOf } from '../../access/documents.ts';
import {
  isSameMember,
  memberSchema,
  type Principal,
  type ProjectDefinition,
  projectSchema,
  RIGHTS,
  ROLES,
} from '../../access/rights.ts';
import { changing } from '../../app/changes/change-set.ts';
import { removeDocument, requireNew, saveProject } from '../../app/changes/documents.ts';
import type { Service } from '../../app/service/service.ts';
import { API_VERSION, keyword } from '../../workflow/format/fields.ts';
import { byKey, byName, creating, pageByKey, pageSchema } from '../parameters.ts';
import { route } from '../route.ts';

const fields = projectSchema.omit({ apiVersion: true, kind: true, name: true });
const ofProject = projectSchema.pick({ name: true });
const ofMember = ofProject.extend({
  role: keyword(...ROLES),
  member: memberSchema.describe('A user, or group:NAME'),
});

const projectViewSchema = fields.extend({
  name: z.string(),
  rights: z.array(z.enum(RIGHTS)).describe('Yours'),
});
export type ProjectView = z.output<typeof projectViewSchema>;

function view(
  principal: Principal,
  { apiVersion: _version, kind: _kind, ...project }: ProjectDefinition,
): ProjectView {
  return { ...project, rights: RIGHTS.filter((right) => principal.may(right, project.name)) };
}

function setRole(
  call: { service: Service; principal: Principal; params: z.output<typeof ofMember> },
  isHeld: boolean,
): Promise<ProjectView> {
  const {
    service,
    principal,
    params: { name: project, role, member },
  } = call;
  principal.require('manage', project);
  return changing(service, principal, async (changes) => {
    const old = await findProject(changes.before, project);
    if (!old) throw noSuchProject(project);
    const members = old.roles?.[role] ?? [];
    const others = members.filter((one) => !isSameMember(one, member));
    const wanted = !isHeld ? others : others.length < members.length ? members : [...members, member];
    const definition = { ...old, roles: { ...old.roles, [role]: wanted } };
    await saveProject(changes, wanted.length === members.length ? old : definition);
    return view(principal, definition);
  });
}

export const projectRoutes = [
  route({
    at: 'GET /api/v1/projects',
    summary: 'List your projects',
    access: 'signed-in',
    query: z.strictObject(byKey),
    reply: pageSchema(projectViewSchema),
    async handle({ snapshot, principal, query }) {
      const projects = (await projectsOf(snapshot)).filter((project) => principal.may('view', project.name));
      return pageByKey(
        projects.map((project) => view(principal, project)),
        byName,
        query,
      );
    },
  }),
  route({
    at: 'GET /api/v1/projects/:name',
    summary: 'A project with its roles',
    access: 'view',
    params: ofProject,
    reply: projectViewSchema,
    async handle({ snapshot, principal, params }) {
      const project = principal.may('view', params.name) && (await findProject(snapshot, params.name));
      if (!project) throw noSuchProject(params.name);
      return view(principal, project);
    },
  }),
  route({
    at: 'PUT /api/v1/projects/:name',
    summary: 'Change the given fields of a project or, as an administrator, create one',
    access: 'manage',
    params: ofProject,
    query: z.strictObject(creating),
    body: fields,
    reply: projectViewSchema,
    handle: ({ service, principal, params, query, body }) =>
      changing(service, principal, async (changes) => {
        principal.require('manage', params.name);
        if (query.onlyNew) await requireNew(changes, 'Project', params);
        const old = await findProject(changes.before, params.name);
        const definition = { apiVersion: API_VERSION, kind: 'Project', ...params, ...old, ...body } as const;
        await saveProject(changes, definition);
        return view(principal, definition);
      }),
  }),
  route({
    at: 'DELETE /api/v1/projects/:name',
    summary: 'Delete a project that holds nothing',
    access: 'admin',
    params: ofProject,
    handle: ({ service, principal, params }) =>
      changing(service, principal, (changes) => removeDocument(changes, 'Project', params)),
  }),
  route({
    at: 'PUT /api/v1/projects/:name/roles/:role/:member',
    summary: 'Give a user or a group a role',
    access: 'manage',
    params: ofMember,
    reply: projectViewSchema,
    handle: (call) => setRole(call, true),
  }),
  route({
    at: 'DELETE /api/v1/projects/:name/roles/:role/:member',
    summary: 'Take a role away',
    access: 'manage',
    params: ofMember,
    reply: projectViewSchema,
    handle: (call) => setRole(call, false),
  }),
];
