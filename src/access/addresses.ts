import { lookup } from 'node:dns/promises';
import type { LookupAddress } from 'node:dns';
import ipaddr from 'ipaddr.js';
import { SignalboxError } from '../workflow/errors.ts';

export interface Destination {
  /** As in the URL, without brackets. */
  host: string;
  port: number;
}

const ENTRY =
  /^(?:\[(?<bracketed>[\dA-Fa-f.]*:[\dA-Fa-f:.]+)\]|(?<host>(?:\*\.)?[\w.-]+))(?::(?<port>\d{1,5}))?$/;
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** A host name, `*.suffix` or an address, each with an optional port; or a range in CIDR notation. */
export function isHostEntry(entry: string): boolean {
  return ipaddr.isValidCIDR(entry) || ipaddr.isValid(entry) || ENTRY.test(entry);
}

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function isIn(address: Address, [network, bits]: [Address, number]): boolean {
  return address.kind() === network.kind() && address.match(network, bits);
}

const plainName = (host: string): string => host.toLowerCase().replace(/\.$/, '');

function allows(entry: string, destination: Destination, address: Address): boolean {
  if (ipaddr.isValidCIDR(entry)) return isIn(address, ipaddr.parseCIDR(entry));
  const { bracketed, host = bracketed ?? entry, port } = ENTRY.exec(entry.toLowerCase())?.groups ?? {};
  if (port !== undefined && Number(port) !== destination.port) return false;
  if (ipaddr.isValid(host)) return ipaddr.process(host).toString() === address.toString();
  const [name, pattern] = [plainName(destination.host), plainName(host)];
  return pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern;
}

/** Whether a destination that resolves to this address is public, or allow-listed. */
export function mayReach(
  destination: Destination,
  resolved: string,
  allowedHosts: readonly string[],
): boolean {
  const address = ipaddr.process(resolved);
  const isPublic = address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6));
  return isPublic || allowedHosts.some((entry) => allows(entry, destination, address));
}

export function destinationOf({
  hostname,
  port,
  protocol,
}: Pick<URL, 'hostname' | 'port' | 'protocol'>): Destination {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

export const isLoopback = (url: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

/** The addresses to connect to. Resolving the name a second time could give others. */
export async function reachableAddresses(
  destination: Destination,
  allowedHosts: readonly string[],
): Promise<LookupAddress[]> {
  const resolved = await lookup(destination.host, { all: true });
  const reachable = resolved.filter(({ address }) => mayReach(destination, address, allowedHosts));
  if (reachable.length > 0) return reachable;
  throw new SignalboxError(
    'forbidden',
    `${destination.host} is a private address; an administrator can make it a connection, or add it to the setting allowedHosts`,
  );
}
