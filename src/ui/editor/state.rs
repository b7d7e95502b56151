//! The editor's state, and what its owner can ask of it between frames.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use egui::{Context, Id};

use super::arrange::PreviewVisibility;
use super::completion::CompletionPopup;
use super::find::Find;
use super::go_to_line::LinePrompt;
use super::highlight::Highlighter;
use super::pane::Pane;
use super::pointer::Press;
use super::preview::Prepared;
use super::rendered::Rendered;
use super::scroll::{Reveal, Scroll};
use super::text::{Alignment, Layout, Selection};
use super::tip::Tips;
use super::{Buffer, Events, Language, Mark, Options, Place, Preview, Side};
use crate::manifest::Secrecy;
use crate::ui::background::Background;

/// Scrolling sideways to show all of a long value would push the keys of every other line out of view.
const REVEALED_BYTES: usize = 4;

/// One for each open file. The left side is its text, the right side the preview.
pub struct Editor {
    pub(super) id: Id,
    /// What a screen reader calls each side.
    pub(super) names: [String; 2],
    pub(super) panes: [Pane; 2],
    pub(super) has_preview: bool,
    /// Whether the preview is the source with changes, and not a text of its own.
    pub(super) is_compared: bool,
    pub(super) rendered: Option<Rendered>,
    pub(super) preview_wish: PreviewVisibility,
    pub(super) shows_preview: bool,
    /// The options that the layout was made for.
    pub(super) options: Options,
    /// Set by an action, to be shared with all editors in the next frame.
    pub(super) new_options: Option<Options>,
    /// Why the preview is out of date.
    pub(super) stale: Option<String>,
    pub(super) language: Language,
    pub(super) highlighter: Highlighter,
    pub(super) layout: Layout,
    /// Lines of the source that stay in view while unchanged stretches are folded.
    pub(super) unfolded: Vec<Range<usize>>,
    pub(super) aligner: Background<Prepared>,
    pub(super) scroll: Scroll,
    /// The side that last had the keyboard.
    pub(super) active: Side,
    pub(super) wants_focus: bool,
    /// Set by Escape, so that Tab is no trap for those without a mouse.
    pub(super) tab_leaves: bool,
    pub(super) press: Option<Press>,
    /// Text that an input method is still composing.
    pub(super) composition: String,
    pub(super) find: Option<Find>,
    pub(super) line_prompt: Option<LinePrompt>,
    /// The height of the bar above the text in the last frame.
    pub(super) bar_height: f32,
    pub(super) completion: CompletionPopup,
    pub(super) tips: Tips,
    pub(super) events: Events,
}

impl Editor {
    pub fn new(buffer: Buffer, language: Language) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self {
            id: Id::unique(("editor", NEXT.fetch_add(1, Ordering::Relaxed))),
            names: ["Source".into(), "Preview".into()],
            layout: Layout::new(Alignment::from_the_top([buffer.line_count(), 0])),
            unfolded: Vec::new(),
            panes: [Pane::new(buffer), Pane::new(Buffer::new(String::new()).read_only())],
            has_preview: false,
            is_compared: false,
            rendered: None,
            preview_wish: PreviewVisibility::WhenDifferent,
            shows_preview: false,
            options: Options::default(),
            new_options: None,
            stale: None,
            language,
            highlighter: Highlighter::new(language),
            aligner: Background::default(),
            scroll: Scroll::default(),
            active: Side::Left,
            wants_focus: false,
            tab_leaves: false,
            press: None,
            composition: String::new(),
            find: None,
            line_prompt: None,
            bar_height: 0.0,
            completion: CompletionPopup::default(),
            tips: Tips::default(),
            events: Events::default(),
        }
    }

    pub fn buffer(&self) -> &Buffer {
        self.buffer_of(Side::Left)
    }

    pub fn buffer_of(&self, side: Side) -> &Buffer {
        &self.panes[side].buffer
    }

    /// The cursor of the side that last had the keyboard.
    pub fn cursor(&self) -> Place {
        Place { side: self.active, offset: self.buffer_of(self.active).cursor() }
    }

    /// For a reload or a quick fix. It can be undone, keeps cursor and scroll, and does not count as an edit.
    pub fn replace_all(&mut self, text: &str) {
        self.panes[Side::Left].buffer.replace_all(text);
        self.completion = CompletionPopup::default();
        self.catch_up();
    }

    /// Puts the cursor at the start of a range and brings it into view.
    pub fn go_to(&mut self, side: Side, range: Range<usize>) {
        self.active = if self.has_preview { side } else { Side::Left };
        if self.active == Side::Right && !self.shows_preview {
            self.toggle_preview();
        }
        self.panes[side].buffer.select(Selection::at(range.start));
        self.tips.close();
        self.scroll.jump(Reveal::Centered(range.len().min(REVEALED_BYTES)));
    }

    /// For when the editor is about to get less room.
    pub fn keep_cursor_in_view(&mut self) {
        self.scroll.reveal = Some(Reveal::Nearest);
    }

    /// For when what a tip says may no longer be so.
    pub fn close_tip(&mut self) {
        self.tips.close();
    }

    pub fn has_keyboard(&self, ctx: &Context) -> bool {
        Side::BOTH.into_iter().any(|side| ctx.memory(|memory| memory.has_focus(self.id.with(side))))
    }

    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    /// The marks of the left side as it was at `revision`. They follow all edits from there on.
    pub fn set_marks(&mut self, revision: usize, mut marks: Vec<Mark>) {
        for change in self.buffer().changes_since(revision) {
            marks.iter_mut().for_each(|mark| mark.range = change.follow_range(&mark.range));
        }
        self.panes[Side::Left].set_marks(marks);
        if self.folds_unchanged() {
            self.rearrange(|_| {});
        }
    }

    /// Draws a frame around a range of the left side, such as the selected site.
    pub fn set_outline(&mut self, range: Option<Range<usize>>) {
        self.panes[Side::Left].outline = range;
    }

    /// A preview of `source`, which the buffer held at `revision`. Until it is aligned, the last one stays.
    pub fn set_preview(&mut self, source: String, revision: usize, preview: Preview) {
        let columns = self.panes[Side::Right].wrapping.columns().filter(|_| self.shows_preview);
        self.aligner.request(source.len() + preview.text.len(), move || preview.prepare(&source, revision, columns));
    }

    pub fn remove_preview(&mut self) {
        self.aligner = Background::default();
        (self.active, self.rendered) = (Side::Left, None);
        self.panes[Side::Left].changed_words.clear();
        self.rearrange(|editor| {
            (editor.has_preview, editor.shows_preview, editor.is_compared) = (false, false, false);
            editor.layout.alignment = Alignment::from_the_top([editor.buffer().line_count(), 0]);
        });
    }

    pub fn has_preview(&self) -> bool {
        self.has_preview
    }

    /// Whether the last preview that was set is the one on the screen.
    pub fn is_aligned(&self) -> bool {
        !self.aligner.is_busy()
    }

    /// Dims the preview and says why.
    pub fn set_stale(&mut self, reason: Option<String>) {
        self.stale = reason;
    }

    pub fn change_count(&self) -> usize {
        self.layout.alignment.changes().len()
    }

    /// Masks more than the text alone calls for, on the left and in the previews that come to be compared with it.
    pub fn conceal(&mut self, secrecy: Secrecy) {
        let pane = &mut self.panes[Side::Left];
        if pane.conceal(secrecy) {
            self.arrange();
        }
    }

    pub fn secrecy(&self) -> Secrecy {
        self.panes[Side::Left].secrets.secrecy
    }

    /// The selection, if it is a part of one line and holds nothing secret.
    pub fn selected_words(&self) -> Option<String> {
        let pane = &self.panes[self.active];
        let range = pane.buffer.selection().range();
        let words = &pane.buffer.text()[range.clone()];
        (!words.is_empty() && !words.contains('\n') && pane.secrets.within(range).next().is_none())
            .then(|| words.into())
    }

    pub fn has_secrets(&self) -> bool {
        self.sides().any(|side| !self.panes[side].secrets.is_empty())
    }

    pub fn reveals_secrets(&self) -> bool {
        self.panes[Side::Left].reveals_secrets
    }

    pub fn reveal_secrets(&mut self, reveal: bool) {
        self.panes.iter_mut().for_each(|pane| pane.reveals_secrets = reveal);
        self.forget_matches();
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        Side::BOTH.into_iter().take(1 + usize::from(self.shows_preview))
    }

    pub(super) fn pair_of(&self, place: Place) -> usize {
        self.layout.alignment.pair_of(place.side, self.buffer_of(place.side).line_of(place.offset))
    }

    /// Moves all that points into the left text through its latest edits.
    pub(super) fn catch_up(&mut self) {
        let top_line = self.layout.line_near(Side::Left, self.scroll.top_row());
        let old_row = self.layout.row_of(Side::Left, top_line);
        let (changes, changes_rows) = self.panes[Side::Left].catch_up();
        if changes.is_empty() {
            return;
        }
        self.layout.alignment.follow(changes);
        let follow = |line| changes.iter().fold(line, |line, change| change.follow_line(line));
        for lines in &mut self.unfolded {
            *lines = follow(lines.start)..follow(lines.end);
        }
        let top_line = follow(top_line);
        if changes_rows {
            self.arrange();
        }
        // At the very top, new lines should come into view rather than push the view down.
        if old_row > 0 {
            self.scroll.shift(old_row, self.layout.row_of(Side::Left, top_line));
        }
        self.tips.close();
        self.forget_matches();
    }

    pub(super) fn receive_preview(&mut self, ctx: &Context) {
        let Prepared { revision, mut pane, mut difference, is_compared, is_rendered } = match self.aligner.poll(ctx) {
            Some(Ok(prepared)) => prepared,
            Some(Err(panic)) => return self.stale = Some(format!("the two sides could not be aligned ({panic})")),
            None => return,
        };
        let source = &mut self.panes[Side::Left];
        let changes = source.buffer.changes_since(revision);
        difference.alignment.follow(changes);
        let follow = |word: &Range<usize>| changes.iter().fold(word.clone(), |word, change| change.follow_range(&word));
        source.changed_words = difference.words[Side::Left].iter().map(follow).collect();
        pane.reveals_secrets = source.reveals_secrets;
        if is_compared {
            pane.conceal(source.secrets.secrecy);
        }
        pane.buffer.select(self.buffer_of(Side::Right).selection());
        let former = &self.panes[Side::Right];
        pane.folds = former.folds.carried_over(&former.buffer, &pane.buffer);
        self.rendered = is_rendered.then(|| self.follow_render(&mut pane, revision));
        self.rearrange_in_place(|editor| {
            editor.panes[Side::Right] = pane;
            (editor.has_preview, editor.is_compared) = (true, is_compared);
            editor.layout.alignment = difference.alignment;
        });
        self.forget_matches();
    }
}
