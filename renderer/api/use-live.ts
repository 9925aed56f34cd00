import { useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';
import { call, type Input, type MethodName, type Output } from './call.ts';

/** The host's answer to a method, kept up to date. */
export function useLive<Name extends MethodName>(
  name: Name,
  input: Input<Name>,
  options?: Omit<UseQueryOptions<Output<Name>>, 'queryKey' | 'queryFn'>,
): UseQueryResult<Output<Name>> {
  return useQuery({ ...options, queryKey: [name, input], queryFn: () => call(name, input) });
}
