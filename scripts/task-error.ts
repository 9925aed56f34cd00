/** A failure that its one-line message explains in full, so no stack is printed. */
export class TaskError extends Error {}
