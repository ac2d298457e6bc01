import { z } from 'zod';
import { type Connection, gitAddresses, isGitHost } from '../../access/connections.ts';
import type { Vault } from '../../access/vault.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { probeChannel } from '../channels/probe.ts';
import { askerOf } from './ask.ts';
import { labelOf } from './client.ts';
import { appended } from './request.ts';

export const probeSchema = z.object({ ok: z.boolean(), message: z.string() });

/** A Git host is asked whose token it is, or what an App may reach. Of any other service only its own URL is known. */
function addressToProbe(connection: Connection): URL {
  if (!isGitHost(connection)) return new URL(connection.url);
  return appended(gitAddresses(connection).api, 'app' in connection ? 'installation/repositories' : 'user');
}

/** It names no host to call. */
function probeSsh(vault: Vault, name: string): z.output<typeof probeSchema> {
  vault.connection(name, ['ssh']);
  return {
    ok: true,
    message: 'Its credentials can be read. To try them on hosts, run ansible.adhoc with the module ping',
  };
}

export async function probeConnection(vault: Vault, name: string): Promise<z.output<typeof probeSchema>> {
  try {
    if (vault.connections(['ssh']).some((one) => one.name === name)) return probeSsh(vault, name);
    const finding = await probeChannel(vault, name);
    if (finding) return finding;
    const { connection, get } = askerOf(vault, name);
    const url = addressToProbe(connection);
    const { status } = await get(url);
    const isRefused = status === 401 || status === 403;
    const ok = connection.type === 'http' ? !isRefused && status < 500 : status === 200;
    return {
      ok,
      message: `${labelOf('GET', url)} answered ${status}${isRefused ? ': the credentials were refused' : ''}`,
    };
  } catch (error) {
    if (error instanceof SignalboxError) return { ok: false, message: error.message };
    throw error;
  }
}
