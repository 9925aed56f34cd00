import type { GatewayInfo } from '../network/protocol.ts';
import type { Environment } from '../process/environment.ts';
import { withoutSecrets } from '../process/secret-variables.ts';
import { pnpmStore } from './home-settings.ts';
import { macTempVariables } from './mac-temp.ts';
import type { PrivateFolder } from './private-folder.ts';
import { realSearchPath } from './tool-folders.ts';

/** They lead to sockets and proxies that the sandbox cannot reach. */
const unreachable =
  /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(WAYLAND_)?DISPLAY|XDG_RUNTIME_DIR|.*_PROXY)$/i;
const proxyVariables =
  'HTTP_PROXY HTTPS_PROXY http_proxy https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY'.split(' ');

/** A sandbox's environment, from that of its client. */
export function sandboxVariables(
  environment: Environment,
  {
    id,
    home,
    privateFolder,
    gateway,
  }: { id: string; home: string; privateFolder: PrivateFolder; gateway: GatewayInfo },
): Environment {
  const isMounted = gateway.holderPid !== undefined;
  const proxy = `http://${id}:${isMounted ? 'x' : gateway.password}@127.0.0.1:${gateway.proxyPort}`;
  const [HOME, temp] = isMounted ? [home, '/tmp'] : [privateFolder.home, privateFolder.temp];
  const PATH = realSearchPath(environment['PATH'] ?? '');
  const direct = 'localhost,127.0.0.1,::1';
  const kept = Object.entries(withoutSecrets(environment)).filter(
    ([name]) => !unreachable.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    ...Object.fromEntries(proxyVariables.map((name) => [name, proxy])),
    ...(isMounted && { NO_PROXY: direct, no_proxy: direct }),
    ...Object.fromEntries(
      ['TMPDIR', 'TMP', 'TEMP']
        .filter((name) => !isMounted || environment[name])
        .map((name) => [name, temp]),
    ),
    PATH,
    ...(!isMounted && macTempVariables(privateFolder, PATH)),
    HOME,
    NODE_USE_ENV_PROXY: '1',
    // Otherwise the user would be asked for a host that the command has no need of.
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    pnpm_config_store_dir: pnpmStore(HOME),
  };
}
