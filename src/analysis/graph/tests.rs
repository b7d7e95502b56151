use std::sync::Arc;

use super::*;
use crate::analysis::checks::Context;
use crate::analysis::checks::fixture::with_context;
use crate::discover::{Discovery, Inventory};
use crate::manifest::fixture::objects;
use crate::manifest::{Cause, Object};
use crate::source::{Code, Finding, Span};
use crate::yaml::Node;
use crate::yaml::fixture::path;

const SHOP: &str = "
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}},
  spec: {serviceAccountName: default, containers: [{envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: db}}]}],
    volumes: [{configMap: {name: settings}}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
---
{apiVersion: v1, kind: Service, metadata: {name: old}, spec: {selector: {app: old}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: tool}, spec: {volumes: [{configMap: {name: settings}}]}}";

fn graph(text: &str, extent: Extent, limit: usize) -> Graph {
    with_context(text, &[], |context| Graph::new(context, &[], extent, limit))
}

fn arrows(graph: &Graph) -> Vec<String> {
    let name = |position: usize| &graph.vertices[position].name;
    graph.links.iter().map(|link| format!("{} ({}) {}", name(link.from), link.label(), name(link.to))).collect()
}

#[test]
fn references_and_selectors_become_labelled_links() {
    let expected = [
        "web (serviceAccountName) default",
        "web (configMapRef +1) settings",
        "web (secretRef: dangling) db",
        "web (selects) web",
        "old (selects: dangling) app=old",
        "tool (configMap) settings",
    ];
    assert_eq!(arrows(&graph(SHOP, Extent::Whole, usize::MAX)), expected);
}

#[test]
fn a_neighbourhood_leaves_out_those_who_only_share_a_target() {
    let around = |limit| graph(SHOP, Extent::Around(ObjectIndex(0)), limit);
    let captions: Vec<_> = around(usize::MAX).vertices.iter().map(Vertex::caption).collect();
    assert_eq!(captions, ["Deployment", "ConfigMap", "Service", "ServiceAccount · elsewhere", "Secret · not found"]);
    assert_eq!(around(2).left_out, 1);
}

#[test]
fn names_cannot_break_out_of_an_export() {
    let graph = graph(r#"{apiVersion: v1, kind: Secret, metadata: {name: "a\"]<b>&\n"}}"#, Extent::Whole, 1);
    assert!(graph.to_mermaid().contains(r#"n0["Secret<br>a#34;#93;#60;b#62;#38;#10;"]"#));
    assert!(graph.to_svg().contains(r#">a"]&lt;b&gt;&amp; </text>"#));
}

#[test]
fn many_policies_over_many_pods_need_a_linear_number_of_links() {
    let pod = |n| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: p{n}, labels: {{tier: web, id: x{n}}}}}, spec: {{containers: [{{name: a, image: a}}]}}}}"
        )
    };
    let links = |selector: fn(usize) -> String| {
        let policy = |n| {
            let spec = format!("spec: {{podSelector: {}}}", selector(n));
            format!("{{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: n{n}}}, {spec}}}")
        };
        let text = (0..50).flat_map(|n| [pod(n), policy(n)]).collect::<Vec<_>>().join("\n---\n");
        graph(&text, Extent::Whole, usize::MAX).links.len()
    };
    assert_eq!(links(|_| "{matchLabels: {tier: web}}".into()), 50 + 50);
    assert_eq!(links(|n| format!("{{matchExpressions: [{{key: id, operator: NotIn, values: [x{n}]}}]}}")), 50 + 4 * 50);
}

fn random_graph(random: &mut fastrand::Rng) -> Graph {
    let count = random.usize(1..25);
    let vertex = |index| {
        let name = "n".repeat(index * 3).into();
        Vertex { kind: "Kind".into(), namespace: None, name, standing: Presence::Present(ObjectIndex(index)) }
    };
    let ends: Vec<_> = (0..random.usize(0..40)).map(|_| (random.usize(..count), random.usize(..count))).collect();
    let link = |(from, to)| Link { from, to, health: Health::Sound, is_selector: false, paths: vec![path("a.b")] };
    let links = ends.into_iter().filter(|(from, to)| from != to).map(link).collect();
    Graph { vertices: (0..count).map(vertex).collect(), links, left_out: 0 }
}

#[test]
fn nothing_overlaps_and_each_arrow_ends_at_its_target_even_with_cycles() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let graph = random_graph(&mut random);
        let drawing = Drawing::of(&graph);
        let frames: Vec<_> = drawing.boxes.iter().chain(drawing.arrows.iter().map(|arrow| &arrow.label)).collect();
        for (position, a) in frames.iter().enumerate() {
            assert!(a.x >= 0.0 && a.y >= 0.0 && a.x + a.width <= drawing.width && a.y + a.height <= drawing.height);
            for b in &frames[..position] {
                let is_apart =
                    a.x + a.width < b.x || b.x + b.width < a.x || a.y + a.height < b.y || b.y + b.height < a.y;
                assert!(is_apart, "{a:?} overlaps {b:?}");
            }
        }
        for (link, arrow) in graph.links.iter().zip(&drawing.arrows) {
            let (target, tip) = (drawing.boxes[link.to], arrow.head[0]);
            assert!(
                [target.x, target.x + target.width].contains(&tip.x)
                    && (target.y..target.y + target.height).contains(&tip.y)
            );
        }
    }
}

#[test]
fn a_link_that_a_rename_broke_is_whole_before_it() {
    let (discovery, mut objects) = (Discovery::default(), objects(SHOP));
    let mut settings = Object::generated(objects[1].root().clone(), Span::NONE);
    settings.set(&path("metadata.name"), Node::string("settings-5f"), &Cause::written("hash", Span::NONE));
    objects[1] = settings.into();
    let after = Inventory::new(objects, &discovery);
    let miss = after.object(ObjectIndex(4)).finding(Code::MissedReference, &path("spec.volumes[0].configMap.name"), "");
    let around_tool = |inventory: &Inventory, findings: &[Arc<Finding>]| {
        let context = Context::alone(inventory, &discovery.schemas);
        arrows(&Graph::new(&context, findings, Extent::Around(ObjectIndex(4)), usize::MAX))
    };
    assert_eq!(around_tool(&after, &[miss.into()]), ["tool (configMap: missed) settings-5f"]);
    assert_eq!(around_tool(&before_rewrites(&after, &discovery), &[]), ["tool (configMap) settings"]);
}
