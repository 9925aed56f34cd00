export const projectMethods = {};
