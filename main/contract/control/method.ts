import { z } from 'zod';

export interface Method<Input = unknown, Output = unknown> {
  input: z.ZodType<Input>;
  /** Only its type matters: outputs come from the host, and are not checked. */
  output?: Output;
}

export const text = z.string().min(1);

/** Declares a control method: `method(fields)<Output>()`. */
export function method<Fields extends z.ZodRawShape>(
  fields: Fields,
): <Output = void>() => Method<z.output<z.ZodObject<Fields>>, Output> {
  return () => ({ input: z.strictObject(fields) });
}

export type InputOf<Declared> = Declared extends Method<infer Input> ? Input : never;
export type OutputOf<Declared> = Declared extends Method<unknown, infer Output> ? Output : never;

/** What implements a group of methods. */
export type Handlers<Group> = {
  [Name in keyof Group]: (
    input: InputOf<Group[Name]>,
  ) => OutputOf<Group[Name]> | Promise<OutputOf<Group[Name]>>;
};
