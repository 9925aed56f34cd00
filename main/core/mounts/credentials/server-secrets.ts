import type { SecretSummary } from '../../../contract/control/projects.ts';
import { Failure } from '../../../platform/errors.ts';
import { withRepository } from '../../access/project.ts';
import type { Credential, CredentialStore } from './credential-store.ts';

/** The values of `${secret:NAME}`. A project gets those given to it or to all; null stands for all. */
export class ServerSecrets {
  readonly #store: CredentialStore;

  constructor(store: CredentialStore) {
    this.#store = store;
  }

  list(): SecretSummary[] {
    return this.#store.list('secret').map(({ name, scope, parts }) => ({
      name,
      project: scope || null,
      store: parts > 0 ? 'keychain' : 'file',
    }));
  }

  find(project: string | null, name: string): Credential | undefined {
    const scopes = [...(project ? withRepository(project) : []), ''];
    return scopes.map((scope) => this.#store.find({ kind: 'secret', scope, name })).find(Boolean);
  }

  async read(project: string | null, names: string[]): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    for (const name of names) {
      const credential = this.find(project, name);
      const value = credential && (await this.#store.read(credential));
      if (value === undefined)
        throw new Failure('missing_variable', `The secret ${name} is gone. Set it again.`);
      this.#store.hide(value);
      values.set(name, value);
    }
    return values;
  }

  set(project: string | null, name: string, value: string): Promise<void> {
    this.#store.hide(value);
    return this.#store.write({ kind: 'secret', scope: project ?? '', name }, value);
  }

  async remove(project: string | null, name: string): Promise<void> {
    const credential = this.#store.find({ kind: 'secret', scope: project ?? '', name });
    if (!credential)
      throw new Failure(
        'not_found',
        `There is no secret ${name} for ${project ?? 'all projects'}.`,
      );
    await this.#store.remove(credential);
  }
}
