//! A recipe's image rules, written into the values of a target's charts.

use std::path::Path;

use smol_str::SmolStr;

use crate::deploy::write::Writes;
use crate::deploy::{Build, BuildRequest};
use crate::rewrite::{ImageRules, RuleKind};
use crate::tools::helm::{ImageWrites, LeftImage, WriteRequest};

/// The files that give the images of the build's charts what the request's `--image` and `--registry` ask for.
///
/// Each chart is proved by rendering it again. Other targets that read the same files are not. A chart's default in a
/// file that `may_write` refuses is overridden in the release's own values.
pub fn write_chart_images(build: &Build, request: &BuildRequest<'_>, may_write: &dyn Fn(&Path) -> bool) -> ImageWrites {
    let rules = ImageRules::new(request.recipe.iter());
    let new_image = |old: &str| {
        let meant = rules.images.iter().filter(|rule| rule.is_meant_for(old));
        let edited = meant.fold(SmolStr::from(old), |image, rule| rule.edit.apply(&image));
        Some(rules.moved(&edited).map_or(edited, |(moved, _)| moved))
    };
    let BuildRequest { discovery, documents, programs, .. } = *request;
    let mut all = ImageWrites::default();
    for chart in &build.charts.rendered {
        let writes =
            chart.write_images(&WriteRequest { new_image: &new_image, may_write, discovery, documents, programs });
        all.left.extend(writes.left);
        for update in writes.updates {
            match all.updates.iter().find(|known| known.file() == update.file()) {
                Some(known) if *known == update => {}
                Some(_) => {
                    let reason = "another chart's change is in the same file; write one image at a time".into();
                    all.left.push(LeftImage { image: update.file().path().to_string_lossy().into(), reason });
                }
                None => all.updates.push(update),
            }
        }
    }
    all
}

/// For a target that is one chart.
pub(in crate::deploy) fn write_recipe_to_values(request: &BuildRequest<'_>, preview: &Build) -> Result<Writes, String> {
    let is_writable = |kind| matches!(kind, RuleKind::Image | RuleKind::Registry);
    if let Some(rule) = request.recipe.rules.iter().find(|rule| !is_writable(rule.kind())) {
        let flag = rule.kind().flag();
        return Err(format!(
            "Helm's output cannot be written, and only images are traced to values; leave out --{flag}"
        ));
    }
    if let Some(gap) = preview.gaps.first().filter(|_| preview.charts.rendered.is_empty()) {
        return Err(format!("nothing is written, since {}; {}", gap.reason, gap.help));
    }
    let ImageWrites { updates, left } = write_chart_images(preview, request, &|_| true);
    let caveats: Vec<_> =
        left.iter().map(|left| format!("`{}` is left as it is: {}.", left.image, left.reason)).collect();
    if updates.is_empty() && !caveats.is_empty() {
        return Err(format!("nothing is written. {}", caveats.join(" ")));
    }
    Ok(Writes { updates, caveats })
}
