//! The commands that need no argument. Menus, keys and the palette share this one list.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::editor;
use super::files::FileAction;
use super::tabs::{SchemaAction, Tab};
use super::widgets::shortcut_text;
use crate::rewrite::RuleKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    OpenFolder,
    OpenFiles,
    OpenPath,
    OpenDemo,
    Save,
    SaveAll,
    SaveAs,
    OpenInEditor,
    Reload,
    Fetch,
    TogglePolling,
    Quit,
    Edit(editor::Action),
    File(FileAction),
    Palette,
    ShowOverview,
    CopyImages,
    Back,
    NextProblem,
    QuickFix,
    FocusTree,
    FocusEditor,
    AddImageRule,
    AddRule(RuleKind),
    ApplyRewrites,
    UndoApply,
    ClearRewrites,
    SaveRecipe,
    CopyCommandLine,
    ExportOutput,
    ExportKustomization,
    ConfigureTool,
    ToolSettings,
    AllowPrograms,
    Show(Tab),
    ToggleTree,
    ToggleRewrites,
    ToggleTabs,
    MaximizeTabs,
    ToggleClass,
    Schema(SchemaAction),
    ToggleTheme,
    SystemTheme,
    ZoomIn,
    ZoomOut,
    ResetZoom,
    Keys,
    Tour,
    Manual,
}

/// An action, its label and its shortcut.
pub type Entry = (Action, &'static str, Option<KeyboardShortcut>);

pub struct Menu {
    pub title: &'static str,
    /// A line is drawn between two groups.
    pub groups: &'static [&'static [Entry]],
}

const fn command(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

const fn shifted(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key))
}

/// Ctrl on macOS too, where Cmd with this key is the system's.
const fn control(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::CTRL.plus(modifiers), key))
}

const fn alt(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::ALT, key))
}

const fn bare(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

pub const MENUS: [Menu; 6] = [
    Menu {
        title: "File",
        groups: &[
            &[
                (Action::OpenFolder, "Open folder…", command(Key::O)),
                (Action::OpenFiles, "Open files…", shifted(Key::O)),
                (Action::OpenPath, "Open path…", command(Key::L)),
                (Action::OpenDemo, "Open the demo", None),
            ],
            &[
                (Action::File(FileAction::New), "New file…", command(Key::N)),
                (Action::Schema(SchemaAction::StartExample), "New example of this kind…", None),
                (Action::File(FileAction::Rename), "Rename or move the file…", None),
                (Action::File(FileAction::Close), "Close the file", command(Key::W)),
            ],
            &[
                (Action::Save, "Save", command(Key::S)),
                (Action::SaveAll, "Save all", shifted(Key::S)),
                (Action::SaveAs, "Save as…", None),
                (Action::ExportOutput, "Export the output…", None),
                (Action::Schema(SchemaAction::ExportPage), "Export this kind's schema as a web page…", None),
                (Action::CopyImages, "Copy the list of images", None),
                (Action::OpenInEditor, "Open in my editor", command(Key::E)),
            ],
            &[
                (Action::Reload, "Reload from disk", bare(Key::F5)),
                (Action::Fetch, "Fetch remote bases, charts and schemas…", None),
                (Action::TogglePolling, "Poll for changes, for a network folder", None),
            ],
            &[(Action::Quit, "Quit", command(Key::Q))],
        ],
    },
    Menu {
        title: "Edit",
        groups: &[
            &[(Action::Edit(editor::Action::Undo), "Undo", None), (Action::Edit(editor::Action::Redo), "Redo", None)],
            &[
                (Action::Edit(editor::Action::Find), "Find", None),
                (Action::Edit(editor::Action::Replace), "Find and replace", None),
                (Action::File(FileAction::Search), "Find in all files", shifted(Key::F)),
                (Action::Edit(editor::Action::ToggleComment), "Toggle comment", None),
                (Action::Edit(editor::Action::Suggest), "Suggest", None),
                (Action::Edit(editor::Action::Explain), "Explain this field", None),
                (Action::QuickFix, "Fix or silence this problem…", command(Key::Period)),
                (Action::Edit(editor::Action::Rename), "Rename this object…", None),
            ],
            &[
                (Action::Edit(editor::Action::DuplicateLineDown), "Duplicate line down", None),
                (Action::Edit(editor::Action::DuplicateLineUp), "Duplicate line up", None),
                (Action::Edit(editor::Action::MoveLineDown), "Move line down", None),
                (Action::Edit(editor::Action::MoveLineUp), "Move line up", None),
                (Action::Edit(editor::Action::DeleteLine), "Delete line", None),
            ],
            &[
                (Action::Edit(editor::Action::Fold), "Fold this block", None),
                (Action::Edit(editor::Action::Unfold), "Unfold this block", None),
                (Action::Edit(editor::Action::FoldAll), "Fold all blocks", None),
                (Action::Edit(editor::Action::UnfoldAll), "Unfold all blocks", None),
            ],
        ],
    },
    Menu {
        title: "Go",
        groups: &[
            &[
                (Action::Palette, "Search objects and commands", command(Key::K)),
                (Action::File(FileAction::GoTo), "Go to a file…", command(Key::P)),
                (Action::Edit(editor::Action::GoToLine), "Go to line…", control(Modifiers::NONE, Key::G)),
            ],
            &[
                (Action::Edit(editor::Action::Follow), "Go to the named object or file", None),
                (Action::Edit(editor::Action::FindReferences), "Find references", None),
                (Action::Back, "Back", command(Key::OpenBracket)),
                (Action::File(FileAction::Next), "Next open file", control(Modifiers::NONE, Key::Tab)),
                (Action::File(FileAction::Previous), "Previous open file", control(Modifiers::SHIFT, Key::Tab)),
            ],
            &[
                (Action::Edit(editor::Action::NextChange), "Next change", None),
                (Action::Edit(editor::Action::PreviousChange), "Previous change", None),
                (Action::NextProblem, "Next problem", bare(Key::F8)),
            ],
            &[
                (Action::ShowOverview, "Go to the overview", alt(Key::O)),
                (Action::FocusTree, "Go to the tree", shifted(Key::E)),
                (Action::File(FileAction::ShowFolders), "Go to the folders", shifted(Key::D)),
                (Action::FocusEditor, "Go to the editor", bare(Key::F6)),
            ],
        ],
    },
    Menu {
        title: "Rewrite",
        groups: &[
            &[
                (Action::AddImageRule, "Rewrite an image", command(Key::R)),
                (Action::AddRule(RuleKind::Registry), "Move to another registry", None),
                (Action::AddRule(RuleKind::NamePrefix), "Add a name prefix", None),
                (Action::AddRule(RuleKind::Namespace), "Set the namespace", None),
                (Action::AddRule(RuleKind::Label), "Add a label", None),
            ],
            &[
                (Action::ApplyRewrites, "Apply rewrites to files…", command(Key::Enter)),
                (Action::UndoApply, "Undo Apply", None),
                (Action::ClearRewrites, "Clear rewrites", None),
            ],
            &[
                (Action::SaveRecipe, "Save as a recipe…", None),
                (Action::CopyCommandLine, "Copy as command line", None),
                (Action::ExportKustomization, "Export as a kustomization…", None),
            ],
            &[
                (Action::ConfigureTool, "Fix what the deploy tool misses…", None),
                (Action::ToolSettings, "Profiles, values and CRDs…", command(Key::Comma)),
                (Action::AllowPrograms, "Allow running helm and kustomize", None),
            ],
        ],
    },
    Menu {
        title: "View",
        groups: &[
            &[
                (Action::Show(Tab::Problems), "Show problems", command(Key::Num1)),
                (Action::Show(Tab::Plan), "Show the plan", command(Key::Num2)),
                (Action::Show(Tab::Pull), "Show image pulls", command(Key::Num3)),
                (Action::Show(Tab::Schema), "Show the schema", command(Key::Num4)),
                (Action::Show(Tab::Graph), "Show the graph", command(Key::Num5)),
            ],
            &[
                (Action::ToggleTree, "Fold or unfold the tree", command(Key::B)),
                (Action::ToggleRewrites, "Fold or unfold the rewrites", shifted(Key::B)),
                (Action::ToggleTabs, "Fold or unfold the tabs", command(Key::J)),
                (Action::MaximizeTabs, "Maximise or restore the tabs", shifted(Key::J)),
                (Action::ToggleClass, "Class layout: the YAML beside its schema", bare(Key::F9)),
            ],
            &[
                (Action::Edit(editor::Action::TogglePreview), "Show or hide the preview", command(Key::Backslash)),
                (Action::Edit(editor::Action::ToggleWrap), "Wrap or unwrap long lines", alt(Key::Z)),
                (Action::Edit(editor::Action::ToggleUnchanged), "Fold or unfold unchanged lines", command(Key::U)),
            ],
            &[
                (Action::ToggleTheme, "Switch between dark and light", None),
                (Action::SystemTheme, "Follow the system's theme", None),
                (Action::ZoomIn, "Zoom in", command(Key::Equals)),
                (Action::ZoomOut, "Zoom out", command(Key::Minus)),
                (Action::ResetZoom, "Reset zoom", command(Key::Num0)),
            ],
        ],
    },
    Menu {
        title: "Help",
        groups: &[&[
            (Action::Keys, "Show all keys", bare(Key::F1)),
            (Action::Tour, "Take the tour", None),
            (Action::Manual, "Read the manual", None),
        ]],
    },
];

/// Keys that other editors have taught, and `+` for keyboards on which `=` needs Shift.
const SECOND_KEYS: [(Action, Option<KeyboardShortcut>); 4] = [
    (Action::ZoomIn, command(Key::Plus)),
    (Action::Palette, shifted(Key::P)),
    (Action::File(FileAction::Next), command(Key::PageDown)),
    (Action::File(FileAction::Previous), command(Key::PageUp)),
];

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|menu| menu.groups).flat_map(|group| group.iter())
}

impl Action {
    pub fn label(self) -> &'static str {
        entries().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// As this system writes it; empty if it has none.
    pub fn shortcut_text(self, ctx: &Context) -> String {
        if let Self::Edit(action) = self {
            return action.shortcut_text(ctx);
        }
        entries()
            .find(|entry| entry.0 == self)
            .and_then(|entry| entry.2)
            .map(|keys| shortcut_text(ctx, keys))
            .unwrap_or_default()
    }

    /// Takes the shortcuts that were pressed out of this frame's input.
    pub fn take_pressed(ctx: &Context) -> Vec<Self> {
        let mut bound: Vec<_> = entries().filter_map(|&(action, _, keys)| Some((action, keys?))).collect();
        bound.extend(SECOND_KEYS.into_iter().filter_map(|(action, keys)| Some((action, keys?))));
        // A shortcut also matches with Shift held, so those that need Shift go first.
        bound.sort_by_key(|(_, keys)| !keys.modifiers.shift);
        ctx.input_mut(|input| {
            // For the same reason, Ctrl+Shift+K would open the palette instead of reaching the editor.
            let is_for_editor = |keys: &KeyboardShortcut| {
                input.events.iter().any(|event| {
                    let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return false };
                    let adds_shift = key == keys.logical_key && modifiers.shift && !keys.modifiers.shift;
                    adds_shift && editor::Action::for_key(key, modifiers).is_some()
                })
            };
            bound.retain(|(_, keys)| !is_for_editor(keys));
            bound.retain(|(_, keys)| input.consume_shortcut(keys));
            // A letter pressed with Alt also arrives as text.
            if bound.iter().any(|(_, keys)| keys.modifiers.alt) {
                input.events.retain(|event| !matches!(event, egui::Event::Text(_)));
            }
            bound.iter().map(|&(action, _)| action).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_key_or_a_label() {
        let ctx = Context::default();
        let mut seen = std::collections::HashSet::new();
        ctx.run_ui(Default::default(), |ui| {
            seen.clear();
            for &(action, label, _) in entries() {
                let keys = action.shortcut_text(ui.ctx());
                assert!(seen.insert(label.to_owned()) && (keys.is_empty() || seen.insert(keys)), "{label}");
            }
        })
        .drop_without_applying_deltas();
        assert!(seen.contains("Ctrl+K") && seen.contains("Ctrl+=") && seen.contains("Ctrl+-"));
    }
}
