import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';
import { OUT_OF_MEMORY_EXIT, SANDBOX_LIMITS } from './protocol.js';

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

// Node has this global, but only the DOM's types describe it.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
  compile(bytes: Uint8Array): Promise<object>;
};

const BUILD = '@jitl/quickjs-wasmfile-release-sync';
const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 256;
/** The allocator asks for a fifth more than it needs. */
const MAXIMUM_PAGES = (SANDBOX_LIMITS.memoryBytes / PAGE_BYTES) * 1.25;

/** QuickJS in a WebAssembly memory of its own. */
export interface Engine {
  quickJs: QuickJSWASMModule;
  hasGrown(): boolean;
}

/** Compiles QuickJS once, and returns a function that makes engines from it. */
export async function loadEngine(): Promise<() => Promise<Engine>> {
  const variant: QuickJSSyncVariant = (await import(BUILD)).default;
  const path = createRequire(import.meta.url).resolve(`${BUILD}/wasm`);
  const wasmModule = await WebAssembly.compile(await readFile(path));
  return async () => {
    const wasmMemory = cappedMemory();
    return {
      quickJs: await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory })),
      hasGrown: () => wasmMemory.buffer.byteLength > INITIAL_PAGES * PAGE_BYTES,
    };
  };
}

/** QuickJS's own memory limit misses some allocations. This one cannot. */
function cappedMemory(): Memory {
  const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MAXIMUM_PAGES });
  const grow = memory.grow.bind(memory);
  memory.grow = (pages) => {
    try {
      return grow(pages);
    } catch {
      return process.exit(OUT_OF_MEMORY_EXIT);
    }
  };
  return memory;
}
