import type { LookupAddress } from 'node:dns';
import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

const ranges = new BlockList();
const subnets =
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10';
for (const [address = '', bits] of subnets.split(' ').map((each) => each.split('/')))
  ranges.addSubnet(address, Number(bits), isIPv6(address) ? 'ipv6' : 'ipv4');

/** Whether it is this computer, or on a network that the internet cannot reach. */
export function isPrivateAddress({ address, family }: LookupAddress): boolean {
  const own = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return (
    ranges.check(address, family === 6 ? 'ipv6' : 'ipv4') ||
    own.some((each) => each.address === address)
  );
}
