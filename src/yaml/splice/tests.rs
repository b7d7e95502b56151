use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::splice;
use crate::yaml::fixture::{node, path};
use crate::yaml::{Dialect, Node, parse_str, to_yaml};

/// Sets each path to a YAML value, or removes it where the value is empty.
fn edited(text: &str, changes: &[(&str, &str)]) -> String {
    let file = parse_str(text, Dialect::Kubectl);
    let written = &file.documents.last().unwrap().root;
    let mut changed = written.clone();
    for (at, value) in changes {
        match *value {
            "" => _ = changed.remove(&path(at)).unwrap(),
            _ => *changed.make(&path(at)).unwrap() = Node::from_json(&node(&format!("v: {value}")).to_json()["v"]),
        }
    }
    splice(&file, [(written, &changed)]).unwrap()
}

#[test]
fn a_scalar_keeps_its_quotes_and_comment() {
    let text = "x: 1\n---\na: 'old'  # why\nb: \"old\"\nc: old\n";
    let result = edited(text, &[("a", "new"), ("b", "new"), ("c", "'yes'")]);
    assert_eq!(result, "x: 1\n---\na: 'new'  # why\nb: \"new\"\nc: \"yes\"\n");
}

#[test]
fn an_addition_goes_after_the_lines_that_are_commented_out() {
    for (before, at, after) in [
        ("a:\n- x\n# later\n# - y\n\n# about c\n", "b", "a:\n- x\n# later\n# - y\nb: 1\n\n# about c\n"),
        ("a:\n  x: 1\n  # y: 2\n# c:\n# - z\n", "b", "a:\n  x: 1\n  # y: 2\nb: 1\n# c:\n# - z\n"),
        ("a:\n- x: 1\n# - x: 2\n", "a[0].b", "a:\n- x: 1\n  b: 1\n# - x: 2\n"),
    ] {
        assert_eq!(edited(before, &[(at, "1")]), after);
    }
}

#[test]
fn a_comment_in_a_flow_map_stays_on_its_line() {
    let added = [("a.t", "1"), ("a.u", "2")];
    assert_eq!(edited("a: {\n  x: z # x\n }\n", &added), "a: {\n  x: z, # x\n  t: 1,\n  u: 2\n }\n");
    assert_eq!(edited("a: {\n  x: z, # x\n }\n", &added), "a: {\n  x: z, # x\n  t: 1,\n  u: 2,\n }\n");
    assert_eq!(edited("a: {\n  x: z, # x\n  w: z # w\n }\n", &[("a.w", "")]), "a: {\n  x: z, # x\n }\n");
}

#[test]
fn additions_follow_the_file_s_indentation_and_line_ends() {
    let result = edited("m:\r\n    name: a # n\r\nl:\r\n- 1", &[("m.labels.k", "v"), ("more", "[1]")]);
    assert_eq!(result, "m:\r\n    name: a # n\r\n    labels:\r\n        k: v\r\nl:\r\n- 1\r\nmore:\r\n- 1");
}

#[test]
fn flow_collections_stay_flow_and_empty_ones_open_up() {
    let result = edited("a: {x: 1}\nb: {} # none\nc:\n", &[("a.k", "v"), ("b.k", "v"), ("c.k", "v")]);
    assert_eq!(result, "a: {x: 1, k: v}\nb: # none\n  k: v\nc:\n  k: v\n");
}

#[test]
fn json_stays_json() {
    let result = edited("{\n\t\"a\": {},\n\t\"b\": \"x\"\n}\n", &[("a.k", "v"), ("c", "z")]);
    assert_eq!(result, "{\n\t\"a\": {\"k\": \"v\"},\n\t\"b\": \"x\",\n\t\"c\": \"z\"\n}\n");
}

#[test]
fn one_use_of_an_anchor_changes_alone() {
    let text = "name: &app relay\nlabel: *app\nimage: *app\n";
    assert_eq!(edited(text, &[("image", "new")]), "name: &app relay\nlabel: *app\nimage: new\n");
    assert_eq!(edited(text, &[("name", "new"), ("label", "new")]), "name: &app new\nlabel: *app\nimage: relay\n");
}

#[test]
fn a_merged_value_is_overridden_where_it_is_used() {
    let result = edited("a: &base\n  image: x\nb:\n  <<: *base\n", &[("b.image", "z")]);
    assert_eq!(result, "a: &base\n  image: x\nb:\n  <<: *base\n  image: z\n");
}

#[test]
fn removals_spare_the_comments_around_them() {
    let result = edited("l:\n  - a: 1\n    b: 2\n  # kept\n  - gone\n  - c\n", &[("l[0].a", ""), ("l[1]", "")]);
    assert_eq!(result, "l:\n  - b: 2\n  # kept\n  - c\n");
}

#[test]
fn a_word_in_a_folded_text_changes_in_place() {
    let result = edited("a: >-\n    run old\n    now\n", &[("a", "run new now")]);
    assert_eq!(result, "a: >-\n    run new\n    now\n");
}

const UNTIDY: [&str; 4] = [
    "# top\nmeta: &m\n  name: &n web # c\n  labels: {app: *n, 'k': \"v\",}\nspec:\n  <<: *m\n  own: *m\n  list:\n  - a: 1\n    \
     # between\n    b: |+\n      text\n\n  -\n  - - x\n    - [y, {z: 1}, k: v]\n      # deep\n  empty:\n  folded: >\n    a\n    b\n\nlast: x",
    "a:\r\n    - &i {p: 1, q: [1,\r\n        2]}  # c\r\n    - q: 2\r\n      <<: [*i, {r: 3}]\r\n    - !!str 5\r\nb: {c, d: }\r\ne: plain\r\n  folded\r\n",
    "{\n  \"a\": [1, {\"b\": null}],\n  \"c\": {}\n}",
    "k: &list\n- one\n- &two {n: 2}\nuse: *list\nalso: [*two, *two]\nt: |-\n  x\n   \nu: |\nv: 'a\n\n  b'\n",
];

fn any_tree() -> impl Strategy<Value = Node> {
    let text = || prop_oneof!["[a-c]{1,2}", "[ -~\n\té\u{85}]{0,8}", "(yes|1e3|~|<<|---|0x1|a\nb\n)"];
    let leaf = prop_oneof![
        4 => text().prop_map(Node::string),
        1 => any::<i32>().prop_map(|number| Node::int(number.into())),
        1 => Just(Node::null()),
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Node::list),
            prop::collection::btree_map(text(), inner, 0..3).prop_map(Node::map),
        ]
    })
}

fn mutate(root: &mut Node, (choice, action, value): (prop::sample::Index, u8, Node)) {
    let mut paths = Vec::new();
    root.walk(&mut |path, _| paths.push(path.clone()));
    let path = choice.get(&paths);
    let target = root.at_mut(path).unwrap();
    match (action, target.as_map().is_some(), target.as_list().map(<[Node]>::len)) {
        (0, ..) if !path.is_root() => _ = root.remove(path),
        (1, ..) if !path.is_root() => *target = value,
        (_, true, _) => _ = target.as_map_mut().unwrap().insert(&format!("new{action}"), value),
        (_, _, Some(length)) => target.as_list_mut().unwrap().insert(choice.index(length + 1), value),
        _ => *target = value,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_change_splices_to_text_that_reads_as_the_changed_tree(
        text in prop_oneof![
            3 => prop::sample::select(&UNTIDY[..]).prop_map(str::to_owned),
            1 => any_tree().prop_map(|tree| to_yaml(&Node::map([("root", tree)]))),
        ],
        dialect in prop::sample::select(&[Dialect::Kubectl, Dialect::Kustomize][..]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0..4u8, any_tree()), 1..4),
    ) {
        let file = parse_str(&text, dialect);
        let written = &file.documents[0].root;
        let mut changed = written.clone();
        changes.into_iter().for_each(|change| mutate(&mut changed, change));
        let result = splice(&file, [(written, &changed)]);
        prop_assert!(result.is_ok(), "{text}\n=>\n{}", changed.to_json());
        let reread = parse_str(&result.unwrap(), dialect);
        prop_assert_eq!(reread.documents[0].root.to_json(), changed.to_json());
        prop_assert_eq!(reread.findings, []);
    }

    #[test]
    fn any_tree_survives_writing_and_reading(tree in any_tree()) {
        let root = Node::map([("root", tree)]);
        prop_assert_eq!(node(&to_yaml(&root)), root);
    }
}
