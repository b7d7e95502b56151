//! Opens the native window, or says what is missing.

use std::panic::AssertUnwindSafe;

use eframe::NativeOptions;
use egui::ViewportBuilder;

use super::app::App;
use super::preferences::Preferences;
use super::theme;
use super::type_ahead::TypeAhead;
use crate::host::{Home, has_left_console, restart_without_console, start_low_priority_pool};
use crate::model::Settings;
use crate::source::catch_panic;

const SMALLEST: [f32; 2] = [800.0, 500.0];
const ICON: &[u8] = include_bytes!("../../assets/icon/kubeloupe.png");

pub fn run(settings: Settings) -> Result<(), String> {
    if restart_without_console() {
        return Ok(());
    }
    open(settings).inspect_err(|cause| {
        if has_left_console() {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title("kubeloupe").set_description(cause).show();
        }
    })
}

/// winit reports dropped files on every desktop but Wayland, which it prefers to X11.
pub fn takes_drops() -> bool {
    ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().all(is_unset)
}

fn is_unset(variable: &str) -> bool {
    std::env::var_os(variable).is_none_or(|value| value.is_empty())
}

fn open(settings: Settings) -> Result<(), String> {
    let with_advice = |cause: String| {
        format!(
            "{cause}\nThe commands give the same answers without a window: try `kubeloupe list .` or `kubeloupe --help`."
        )
    };
    if lacks_display() {
        return Err(with_advice(
            "there is no display to open the window on: neither DISPLAY nor WAYLAND_DISPLAY is set".into(),
        ));
    }
    // Huge pages speed a command up, but would add 50 MB to the window's peak at 10,000 objects.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    start_low_priority_pool();
    let home = Home::find();
    let preferences = Preferences::read(&home);
    let size = preferences.as_ref().map_or(Preferences::default().window_size, |preferences| preferences.window_size);
    let viewport =
        ViewportBuilder::default().with_app_id("kubeloupe").with_inner_size(size).with_min_inner_size(SMALLEST);
    let viewport = viewport.with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default());
    let mut has_opened = false;
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        has_opened = true;
        theme::install(&creation.egui_ctx);
        creation.egui_ctx.add_plugin(TypeAhead::default());
        Ok(Box::new(App::new(&creation.egui_ctx, home, preferences, settings)))
    });
    // The windowing libraries panic when a system library that they load is missing.
    let outcome = catch_panic(AssertUnwindSafe(|| {
        eframe::run_native("kubeloupe", NativeOptions { viewport, ..Default::default() }, create)
    }));
    match (outcome.and_then(|result| result.map_err(|error| error.to_string())), has_opened) {
        (Ok(()), _) => Ok(()),
        (Err(cause), true) => {
            Err(format!("the window failed: {cause}\nAny unsaved edits are offered at the next start."))
        }
        (Err(cause), false) => Err(with_advice(format!("cannot open the window: {cause}\n{NEEDS}"))),
    }
}

const NEEDS: &str = if cfg!(target_os = "linux") {
    "It needs a display and OpenGL. On Debian and Ubuntu: apt install libgl1 libgl1-mesa-dri libxkbcommon-x11-0 libxcursor1 libxi6"
} else {
    "It needs a display and an OpenGL driver."
};

fn lacks_display() -> bool {
    cfg!(all(unix, not(target_os = "macos")))
        && ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().all(is_unset)
}
