import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { boundariesRequest, type Status } from "./protocol";

/** Says how many boundaries were checked, so that silence is never mistaken for a pass. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("abilsp.status", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "abilsp";
    this.item.show();
  }

  showStarting(): void {
    this.show("$(loading~spin) abilsp", "Reading the workspace", undefined);
  }

  showStopped(): void {
    this.show("$(error) abilsp", "The server is not running. Click to start it.", "abilsp.restart");
  }

  showChecked({ checked, total }: Status): void {
    this.show(
      total === 0 ? "abilsp" : `abilsp: ${checked}/${total} checked`,
      `${checked} of ${total} boundaries with CUDA were checked. Click to list them.`,
      "abilsp.showBoundaries",
    );
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string, command: string | undefined): void {
    Object.assign(this.item, { text, tooltip, command });
  }
}

/** Lists the boundaries, the unchecked ones first and with the reason, and opens the one that is picked. */
export async function showBoundaries(client: LanguageClient): Promise<void> {
  const boundaries = await client.sendRequest(boundariesRequest);
  const items = boundaries
    .sort((a, b) => Number(a.unchecked === "") - Number(b.unchecked === ""))
    .map(({ name, location, unchecked }) => {
      const place = client.protocol2CodeConverter.asLocation(location);
      return {
        label: name,
        iconPath: new vscode.ThemeIcon(unchecked === "" ? "check" : "question"),
        description: `${vscode.workspace.asRelativePath(place.uri)}:${place.range.start.line + 1}`,
        detail: unchecked === "" ? undefined : `Not checked: ${unchecked}`,
        place,
      };
    });
  const placeHolder = items.length > 0 ? "Places that call CUDA" : "Nothing in this workspace calls CUDA from another language";
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (picked) {
    await vscode.window.showTextDocument(picked.place.uri, { selection: picked.place.range });
  }
}
