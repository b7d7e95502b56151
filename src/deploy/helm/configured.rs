//! The `releases` of `.kubeloupe.yaml`.

use super::{add_values_files, build_release, install, with_command_line};
use crate::deploy::{Build, BuildRequest, Declared, Spec, Surroundings, Target, TargetKind};
use crate::source::Span;
use crate::tools::helm::{ChartSource, Release};
use crate::yaml::FieldPath;

#[derive(Debug)]
struct Configured(Release);

impl Spec for Configured {
    fn build(&self, request: &BuildRequest<'_>) -> Build {
        let mut build = build_release(&with_command_line(self.0.clone(), request), request);
        install::fill_namespace(&mut build, &self.0, request);
        install::check(&mut build, request);
        build
    }
}

pub(super) fn entries(_: &[(&Target, &Build)], around: &Surroundings<'_>) -> Declared {
    let layout = around.layout;
    let mut declared = Declared::default();
    for (position, config) in layout.releases.iter().enumerate() {
        let entry = FieldPath::of_keys(&["releases"]).child(position);
        let locate = |path: FieldPath| layout.written.as_ref().map_or(Span::NONE, |written| written.locate(&path));
        let chart = layout.resolve(&config.chart);
        let files = config.values.iter().enumerate();
        let files: Vec<_> =
            files.map(|(at, file)| (layout.resolve(file), locate(entry.child("values").child(at)))).collect();
        let is_opened = |path: &std::path::PathBuf| path.starts_with(around.opened);
        if !is_opened(&chart) && !is_opened(&layout.folder) && !files.iter().any(|(file, _)| is_opened(file)) {
            continue;
        }
        let namespace = config.namespace.as_deref().unwrap_or("default");
        let span = locate(entry.child("name"));
        let mut release = Release {
            label: super::flux::label(namespace, &config.name, config.environment.as_ref()),
            name: Some(config.name.as_str().into()),
            namespace: Some(namespace.into()),
            ..Release::new(ChartSource::Local(chart.clone()), span)
        };
        add_values_files(&mut release, files);
        let id = format!("helm:{namespace}/{}", config.name);
        let target = Target::declared(TargetKind::Helm, id, chart, span, Configured(release));
        declared.targets.push(target.in_environment(config.environment.clone()));
    }
    declared
}
