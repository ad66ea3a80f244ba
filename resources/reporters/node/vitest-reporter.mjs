// Vitest transforms the reporter that it loads, so the class itself comes from vitest.cjs.
export default globalThis[Symbol.for('kanban.vitest')];
