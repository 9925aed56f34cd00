import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useId, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { Visible } from './visible.tsx';

const rowHeight = 52;
const keySteps: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  Home: -Infinity,
  End: Infinity,
};

export interface PickRow {
  title: string;
  detail: string;
  aside: string;
  badge?: ReactNode;
  /** It stands for the rows below it. */
  isHeading?: boolean;
}

interface PickListProps<Item> {
  label: string;
  items: Item[];
  picked: Item | undefined;
  onPick: (item: Item) => void;
  describe: (item: Item) => PickRow;
  onRange?: (first: number, last: number) => void;
}

/** A list of any length to pick one item from. Only the rows in view exist. */
export function PickList<Item extends { id: string | number }>(
  props: PickListProps<Item>,
): ReactNode {
  const { label, items, picked, onPick, describe, onRange } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const listId = useId();
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const rows = virtual.getVirtualItems();
  const [first = 0, last = 0] = [rows[0]?.index, rows.at(-1)?.index];
  useEffect(() => onRange?.(first, last), [first, last, onRange]);
  const pickedRow = rows.find(({ index }) => items[index]?.id === picked?.id);

  function onKeyDown(event: KeyboardEvent): void {
    const step = keySteps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const from = items.findIndex(({ id }) => id === picked?.id);
    const index = Math.max(0, Math.min(items.length - 1, from + step));
    if (items[index]) onPick(items[index]);
    virtual.scrollToIndex(index);
  }

  return (
    <div
      ref={scroller}
      className="pick-list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={pickedRow && `${listId}${pickedRow.index}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: virtual.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const item = items[index];
          if (!item) return null;
          const { title, detail, aside, badge, isHeading } = describe(item);
          return (
            <div
              key={item.id}
              id={`${listId}${index}`}
              role="option"
              className={isHeading ? 'heading' : undefined}
              aria-selected={item.id === picked?.id}
              style={{ height: rowHeight, translate: `0 ${start}px` }}
              onClick={() => onPick(item)}
            >
              <strong>
                <Visible text={title.slice(0, 200)} />
              </strong>
              <span>{badge}</span>
              <span className="muted">
                <Visible text={detail} />
              </span>
              <span className="muted">{aside}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
