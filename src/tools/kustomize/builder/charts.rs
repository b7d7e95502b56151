//! The objects that `helmCharts` generates.

use rayon::prelude::*;

use super::level::Level;
use super::{Accumulator, Builder};
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::Gap;
use crate::tools::helm::{self, ChartSource, Charts, Release, Rendering};
use crate::tools::kustomize::Result;
use crate::tools::kustomize::cost::Cost;
use crate::tools::kustomize::external_entry::ExternalEntry;
use crate::tools::kustomize::helm_charts::{CHART_KEYS, ChartEntry};
use crate::tools::kustomize::load::object_roots;
use crate::tools::kustomize::provenance::{ORIGIN, Producer};
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::tree::annotation;
use crate::yaml::{Dialect, Record, parse};

/// What the `helmCharts` of a build have given, besides objects.
#[derive(Default)]
pub(super) struct Inflated {
    pub charts: Charts,
    pub gaps: Vec<Gap>,
    pub first_entry: Option<Span>,
}

impl Inflated {
    pub fn append(&mut self, other: &Self) {
        self.charts.append(other.charts.clone());
        self.gaps.extend(other.gaps.iter().cloned());
        self.first_entry = self.first_entry.or(other.first_entry);
    }
}

impl Builder {
    pub(super) fn inflate_charts(
        &mut self,
        level: &Level<'_>,
        fields: &Record<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let globals = fields.record("helmGlobals", "chartHome configHome")?;
        let mut releases = Vec::new();
        for (position, entry) in fields.records("helmCharts", CHART_KEYS, Ok)?.into_iter().enumerate() {
            self.inflated.first_entry.get_or_insert(entry.span("name"));
            let chart = ChartEntry { entry, position, globals, namespace: self.chart_namespace.clone() };
            match chart.release(level.folder)? {
                Some(release) => releases.push(release),
                None => self.external.push(ExternalEntry::chart(entry.node)),
            }
        }
        let render = |release| helm::render(release, level.folder.documents, level.folder.programs);
        let renderings: Vec<_> = releases.par_iter().map(render).collect();
        for (release, rendering) in releases.iter().zip(renderings) {
            let outcome = self.add_rendering(release, rendering, level, accumulator);
            self.note(outcome);
        }
        Ok(())
    }

    fn add_rendering(
        &mut self,
        release: &Release,
        rendering: Rendering,
        level: &Level<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        self.inflated.charts.add(release, &rendering);
        self.remarks.extend(rendering.remarks);
        for gap in rendering.gaps {
            // The installed kustomize can download the chart, but none of its dependencies.
            match matches!(release.chart, ChartSource::Remote(_)) && gap.span == release.span {
                true => self.external.push(ExternalEntry::unfetched_chart(gap)),
                false => self.inflated.gaps.push(gap),
            }
        }
        let Some(chart) = rendering.chart else {
            self.findings.extend(rendering.findings);
            return Ok(());
        };
        let producer = Producer::of_field(&level.file(), "HelmChartInflationGenerator");
        let roots = object_roots(&parse(chart.text().clone(), Dialect::Kustomize))?;
        self.spend(Cost { objects: roots.len(), bytes: chart.text().text.len(), ..Cost::default() }, release.span)?;
        for root in roots {
            let mut resource = Resource::new(Object::written(root).into(), None, &self.api);
            resource.history.is_from_chart = true;
            resource.rewrite_annotations();
            if self.metadata.is_tracking {
                resource.object.set(&annotation(ORIGIN), producer.origin(), &self.metadata.cause());
            }
            self.note(accumulator.set.push(resource));
        }
        Ok(())
    }
}
