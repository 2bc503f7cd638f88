import type { Command } from 'commander';
import type { CallInput } from '../../contract/calls.js';
import { readArguments, readObject } from './input.js';

export interface CallFlags {
  session?: string;
  user?: string;
  context?: string;
  reason?: string;
}

/** The operands and options that describe a call. */
export function takingCall(command: Command): Command {
  return command
    .argument('<tool>', "the tool's name")
    .argument('[arguments...]', 'a JSON object, @FILE, - for standard input, name=text or name:=JSON')
    .option('--session <id>', 'the session to make it in')
    .option('--user <id>', 'the end user that it is made for')
    .option('--context <json>', 'trusted values')
    .option('--reason <text>', 'shown to reviewers');
}

export async function readCall(tool: string, words: string[], flags: CallFlags): Promise<CallInput> {
  return {
    tool,
    arguments: await readArguments(words),
    session_id: flags.session,
    user_id: flags.user,
    context: await readObject(flags.context, '--context'),
    reason: flags.reason,
  };
}
