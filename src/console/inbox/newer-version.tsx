import type { VNode } from 'preact';
import type { Approval } from '../../contract/approvals.js';
import { ServerChanges } from '../ui/diff.js';
import { Notice } from '../ui/states.js';

/** Approving runs the tool as it was when the call was made, which may be what a rollback has undone. */
export function NewerVersion({ approval: { newer_version } }: { approval: Approval }): VNode | null {
  if (!newer_version) return null;
  return (
    <Notice tone="warn">
      <span>
        <strong>This tool has a newer version.</strong> The call would still run on the old one.
      </span>
      {newer_version.changes.length > 0 && (
        <details>
          <summary>What has changed in it</summary>
          <ServerChanges changes={newer_version.changes} />
        </details>
      )}
    </Notice>
  );
}
