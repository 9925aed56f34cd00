import {
  keepPreviousData,
  useInfiniteQuery,
  useQueryClient,
  type InfiniteData,
} from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import type { MethodName } from './call.ts';

interface Page<Item> {
  entries: Item[];
  next: number | null;
}

export interface Pages<Item> {
  items: Item[] | undefined;
  error: Error | null;
  onRange: (first: number, last: number) => void;
}

const itemsAhead = 60;

/**
 * A list that loads as it is scrolled. It is live only at its top: further down, refreshing would
 * fetch every page again, and move the rows under the reader.
 */
export function usePages<Item>(
  key: [MethodName, object],
  load: (before?: number) => Promise<Page<Item>>,
): Pages<Item> {
  const client = useQueryClient();
  const [isAtTop, setIsAtTop] = useState(true);
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => load(pageParam),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    enabled: (query) => isAtTop || query.state.data === undefined,
    gcTime: 0,
  });
  const items = useMemo(() => data?.pages.flatMap((page) => page.entries), [data]);

  function onRange(first: number, last: number): void {
    if (first === 0 && !isAtTop) {
      client.setQueryData<InfiniteData<Page<Item>>>(
        key,
        (all) => all && { pages: all.pages.slice(0, 1), pageParams: [undefined] },
      );
    }
    setIsAtTop(first === 0);
    if (hasNextPage && !isFetching && last + itemsAhead > (items?.length ?? 0))
      void fetchNextPage();
  }
  return { items, error, onRange };
}
