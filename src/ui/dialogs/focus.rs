//! Gives the keyboard back to what had it before a dialog.

use egui::{Context, Id};

#[derive(Default)]
pub struct FocusKeeper {
    owner: Option<Id>,
    is_lent: bool,
}

impl FocusKeeper {
    /// Once a frame, after the panels and before the dialog.
    pub fn keep(&mut self, ctx: &Context, has_dialog: bool) {
        let (focused, is_covered) = ctx.memory(|memory| (memory.focused(), memory.top_modal_layer().is_some()));
        if has_dialog {
            self.is_lent = true;
        } else if !self.is_lent {
            self.owner = focused;
        } else {
            // What lay under a dialog refuses the keyboard for one frame more.
            self.is_lent = is_covered;
            if let Some(owner) = self.owner.filter(|_| !is_covered && focused.is_none()) {
                ctx.memory_mut(|memory| memory.request_focus(owner));
            }
            ctx.request_repaint();
        }
    }
}
