import type { Right } from '../../../access/rights.ts';
import type { Service } from '../../../app/service/service.ts';
import { type Change, changeDelivery } from '../../../delivery/change.ts';
import { flag } from '../../parameters.ts';
import type { Visitor } from '../../route.ts';
import { visible } from '../../visibility.ts';

export interface DeliveryCall extends Visitor {
  service: Service;
}

export const creatingParts = {
  create: flag.describe('Make the project, branch, stamp or level if it is missing'),
};

export function inVisibleProject(call: DeliveryCall & { params: { project: string } }, right: Right): void {
  visible(call.principal, right, call.params, `project "${call.params.project}"`);
}

export async function changeAs<Value>(
  call: DeliveryCall,
  work: (change: Change) => Promise<Value>,
): Promise<Value> {
  const { service, snapshot, principal } = call;
  const origin = { server: await service.publicUrl(snapshot) };
  return changeDelivery(service.store, { actor: principal.name, origin }, work, snapshot);
}
