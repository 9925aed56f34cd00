// What Deckhand uses of Node 24, for the Node 22 that starts under Wine.
RegExp.escape ??= (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
Promise.try ??= async (work, ...args) => work(...args);
globalThis.DisposableStack ??= class {
  #steps = [];
  defer(step) {
    this.#steps.unshift(step);
  }
  adopt(value, step) {
    this.defer(() => step(value));
    return value;
  }
  use(value) {
    return this.adopt(value, () => value?.[Symbol.dispose]());
  }
  [Symbol.dispose]() {
    for (const step of this.#steps.splice(0)) step();
  }
};

// Wine 8 refuses the socket options for this, and then the connection.
require('node:net').Socket.prototype.setKeepAlive = function () {
  return this;
};
