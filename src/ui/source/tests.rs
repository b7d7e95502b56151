//! Each aid, used as a user would, on a real folder.

use std::sync::Arc;

use egui::{Event, Key, Modifiers, Role, Ui};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;

use super::SourceView;
use crate::host::Workspace;
use crate::model::Settings;
use crate::rewrite::Recipe;
use crate::source::FileId;
use crate::ui::command::Command;
use crate::ui::editor::Side;
use crate::ui::scene::{Model, Scene};
use crate::ui::theme;

const APP: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app # the only one
      image: nginx:1
      envFrom:
        - configMapRef:
            name: settings
";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
const PATCH: &str =
    "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - {name: app, image: 'nginx:2'}\n";
const LOOSE: &[(&str, &str)] = &[("app.yaml", APP), ("settings.yaml", SETTINGS)];
const KUSTOMIZED: &[(&str, &str)] = &[
    ("app.yaml", APP),
    ("settings.yaml", SETTINGS),
    ("patch.yaml", PATCH),
    (
        "kustomization.yaml",
        "resources: [app.yaml, settings.yaml]\npatches:\n- path: patch.yaml\nimages:\n- {name: nginx, newTag: '3'}\n",
    ),
];

/// Stands in for the window around the view: it rebuilds after each edit or new rule.
struct Shell {
    folder: TempDir,
    file: FileId,
    recipe: Recipe,
    view: SourceView,
    model: Option<Arc<Model>>,
    commands: Vec<Command>,
}

impl Shell {
    fn build(&mut self) -> Arc<Model> {
        std::fs::write(self.file.path(), self.view.editor.buffer().text()).unwrap();
        let settings =
            Settings { paths: vec![self.folder.path().into()], recipe: self.recipe.clone(), ..Settings::default() };
        let snapshot = Workspace::new(settings).snapshot().unwrap();
        let user = snapshot.built.iter().find(|built| built.uses(self.file));
        let (built, findings) = (user.unwrap_or(&snapshot.built[0]).clone(), snapshot.findings());
        Model::new(snapshot, built, findings)
    }

    fn show(&mut self, ui: &mut Ui) {
        let model = self.model.take().unwrap_or_else(|| self.build());
        let mut commands = Vec::new();
        self.view.show(ui, &mut Scene { model: &model, selection: None, commands: &mut commands });
        self.model = Some(model);
        for command in commands {
            match command {
                Command::AddRule(rule) => self.recipe.rules.push(rule),
                Command::Edited(_) => {}
                other => {
                    self.commands.push(other);
                    continue;
                }
            }
            self.model = None;
            ui.ctx().request_repaint();
        }
    }
}

struct User(Harness<'static, Shell>);

impl User {
    fn opens(name: &str, files: &[(&str, &str)], flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let file = FileId::of(&folder.path().join(name));
        let view = SourceView::new(file, std::fs::read_to_string(file.path()).unwrap(), false);
        let shell = Shell { folder, file, recipe: Recipe::of_flags(flags), view, model: None, commands: Vec::new() };
        let builder = Harness::builder().with_context_setup(theme::install).with_max_steps(50);
        let mut harness = builder.build_ui_state(|ui, shell: &mut Shell| shell.show(ui), shell);
        harness.run();
        Self(harness)
    }

    fn text(&self, side: Side) -> &str {
        self.0.state().view.editor.buffer_of(side).text()
    }

    /// Puts the cursor at the end of the first `text`.
    fn goes_after(&mut self, side: Side, text: &str) {
        let offset = self.text(side).find(text).unwrap() + text.len();
        let editor = &mut self.0.state_mut().view.editor;
        editor.go_to(side, offset..offset);
        editor.focus();
        self.0.run();
    }

    fn presses(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run();
    }

    fn types(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.0.run();
    }

    fn clicks(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.0.run();
    }

    fn asks_about(&mut self, side: Side, text: &str) {
        self.goes_after(side, text);
        self.presses(Modifiers::COMMAND, Key::I);
    }

    fn sees(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The place that the view last asked to be shown.
    fn destination(&self) -> String {
        let Shell { commands, model, .. } = self.0.state();
        let Some(Command::GoTo(span)) = commands.last() else { panic!("no jump in {commands:?}") };
        model.as_ref().unwrap().snapshot.place(*span)
    }
}

#[test]
fn the_preview_follows_typing_and_outlives_a_typo() {
    let mut user = User::opens("app.yaml", LOOSE, "--image nginx=:9");
    assert!(user.sees("1 change"));
    user.goes_after(Side::Left, "name: web");
    user.types("2");
    let good = APP.replace("nginx:1", "nginx:9").replace("web", "web2");
    assert_eq!(user.text(Side::Right), good);
    user.types(": :");
    assert!(user.sees("Out of date: line 4"));
    assert_eq!(user.text(Side::Right), good);
    user.presses(Modifiers::COMMAND, Key::Z);
    assert!(!user.sees("Out of date"));
}

#[test]
fn the_breadcrumb_spells_the_path_and_leads_up_it() {
    let mut user = User::opens("app.yaml", LOOSE, "");
    user.goes_after(Side::Left, "nginx");
    assert!(["Pod web", "spec", "containers[0]", "image"].iter().all(|crumb| user.sees(crumb)));
    user.clicks("spec");
    assert_eq!(user.0.state().view.editor.cursor().offset, APP.find("spec").unwrap());
}

#[test]
fn moving_the_cursor_selects_the_field() {
    let mut user = User::opens("app.yaml", LOOSE, "");
    user.goes_after(Side::Right, "nginx");
    user.presses(Modifiers::NONE, Key::ArrowLeft);
    let Some(Command::FollowCursor(selection)) = user.0.state().commands.last() else { panic!("nothing selected") };
    assert_eq!(selection.path.to_string(), "spec.containers[0].image");
}

#[test]
fn a_key_is_described() {
    let mut user = User::opens("app.yaml", LOOSE, "");
    user.asks_about(Side::Left, "envF");
    assert!(user.sees("sources to populate environment variables"));
}

#[test]
fn a_finding_is_told_where_it_is_underlined() {
    let mut user = User::opens("app.yaml", &LOOSE[..1], "");
    user.asks_about(Side::Left, "name: sett");
    let message = user.0.state().model.as_ref().unwrap().findings[0].message.replace('`', "");
    assert!(user.sees(&message), "{message}");
}

#[test]
fn a_field_and_then_its_value_are_completed() {
    let mut user = User::opens("app.yaml", LOOSE, "");
    user.goes_after(Side::Left, "nginx:1");
    user.presses(Modifiers::NONE, Key::Enter);
    user.types("imageP");
    user.presses(Modifiers::NONE, Key::Enter);
    user.0.get_by_role_and_label(Role::ListBoxOption, "Never").click();
    user.0.run();
    assert!(user.text(Side::Left).contains("nginx:1\n      imagePullPolicy: Never\n"));
}

#[test]
fn a_reference_is_completed_with_the_name_of_an_object() {
    let mut user = User::opens("app.yaml", &[("app.yaml", &APP.replace("settings", "se")), LOOSE[1]], "");
    user.goes_after(Side::Left, "name: se");
    user.presses(Modifiers::CTRL, Key::Space);
    user.presses(Modifiers::NONE, Key::Tab);
    assert_eq!(user.text(Side::Left), APP);
}

#[test]
fn a_reference_leads_to_its_target() {
    let mut user = User::opens("app.yaml", LOOSE, "--name-prefix dev-");
    user.goes_after(Side::Left, "name: sett");
    user.presses(Modifiers::NONE, Key::F12);
    assert_eq!(user.destination(), "settings.yaml:4");
}

#[test]
fn a_flux_path_and_a_variable_lead_to_their_definitions() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web}\nspec:\n  \
                sourceRef: {kind: GitRepository, name: flux-system}\n  path: ./web\n  postBuild:\n    substitute: {TAG: v2}\n";
    let files = [("prod/web.yaml", flux), ("web/app.yaml", &APP.replace("nginx:1", "nginx:${TAG}"))];
    let mut user = User::opens("prod/web.yaml", &files, "");
    user.goes_after(Side::Left, "./w");
    user.presses(Modifiers::NONE, Key::F12);
    assert_eq!(user.destination(), "web/app.yaml:1");

    let mut user = User::opens("web/app.yaml", &files, "");
    assert_eq!(user.text(Side::Right), APP.replace("nginx:1", "nginx:v2"));
    user.goes_after(Side::Left, "${TA");
    user.presses(Modifiers::NONE, Key::F12);
    assert_eq!(user.destination(), "prod/web.yaml:8");
    user.asks_about(Side::Right, "image: ngi");
    assert!(user.sees("${TAG} from postBuild.substitute") && user.sees("prod/web.yaml:8"));
}

#[test]
fn an_object_lists_its_references() {
    let mut user = User::opens("settings.yaml", LOOSE, "");
    user.goes_after(Side::Left, "kind");
    user.presses(Modifiers::SHIFT, Key::F12);
    assert!(user.sees("1 reference to ConfigMap settings"));
    user.0.get_by_label_contains("Pod web").click();
    user.0.run();
    let Some(Command::Select(selection)) = user.0.state().commands.last() else { panic!("nothing selected") };
    assert_eq!(selection.path.to_string(), "spec.containers[0].envFrom[0].configMapRef.name");
}

#[test]
fn a_rename_is_previewed_with_its_references() {
    let mut user = User::opens("app.yaml", LOOSE, "");
    user.goes_after(Side::Left, "name: sett");
    user.presses(Modifiers::NONE, Key::F2);
    user.types("options");
    user.presses(Modifiers::NONE, Key::Enter);
    assert_eq!([user.text(Side::Left), user.text(Side::Right)], [APP, &APP.replace("settings", "options")]);
}

#[test]
fn a_value_tells_who_set_it_and_each_step_is_a_click_away() {
    let mut user = User::opens("app.yaml", KUSTOMIZED, "");
    for place in ["app.yaml:8", "patch.yaml:6", "kustomization.yaml:5"] {
        user.asks_about(Side::Right, "image: ngi");
        assert!(["nginx:1", "nginx:2", "nginx:3"].iter().all(|value| user.sees(value)));
        user.clicks(place);
        assert_eq!(user.destination(), place);
    }
}

#[test]
fn the_switch_shows_the_exact_output() {
    let mut user = User::opens("app.yaml", KUSTOMIZED, "");
    assert_eq!(user.text(Side::Right), APP.replace("nginx:1", "nginx:3"));
    user.clicks("Exact");
    assert!(user.text(Side::Right).ends_with("    image: nginx:3\n    name: app\n"));
}

#[test]
fn a_patch_previews_the_object_that_it_changes() {
    let mut user = User::opens("patch.yaml", KUSTOMIZED, "");
    user.goes_after(Side::Left, "name: app");
    user.types(", tty: true");
    assert!(user.sees("Affects 1 object"));
    assert!(user.text(Side::Right).contains("tty: true") && user.text(Side::Right).contains("envFrom"));
}

#[test]
fn a_miss_is_counted_and_explained_in_the_preview() {
    let debugged = format!("{APP}  ephemeralContainers:\n    - {{name: debug, image: 'nginx:0'}}\n");
    let mut user = User::opens("app.yaml", &[KUSTOMIZED, &[("app.yaml", &debugged)]].concat(), "");
    assert!(user.sees("1 missed"));
    user.asks_about(Side::Right, "'nginx");
    user.clicks("Teach kustomize this path…");
    assert!(matches!(user.0.state().commands.last(), Some(Command::Fix(_))));
}

#[test]
fn a_secret_is_masked_on_both_sides_until_revealed() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  key: hunter2\n";
    let mut user = User::opens("secret.yaml", &[("secret.yaml", secret)], "");
    Side::BOTH.into_iter().for_each(|side| user.asks_about(side, "hunt"));
    let lines = |user: &User| {
        ["Source", "Preview"].map(|name| user.0.get_by_role_and_label(Role::MultilineTextInput, name).value().unwrap())
    };
    assert!(user.sees("Who set this") && !user.sees("hunter2"));
    assert_eq!(lines(&user), ["  key: *******"; 2]);
    user.clicks("Reveal Secret values");
    assert_eq!(lines(&user), ["  key: hunter2"; 2]);
}

#[test]
fn an_env_file_is_masked_even_if_the_build_fails() {
    let kustomization = "resources: [absent.yaml]\nsecretGenerator:\n- {name: db, envs: [db.env]}\n";
    let user = User::opens("db.env", &[("kustomization.yaml", kustomization), ("db.env", "KEY: hunter2\n")], "");
    assert_eq!(user.0.get_by_role_and_label(Role::MultilineTextInput, "Source").value().unwrap(), "************");
}

#[test]
fn the_env_file_of_a_secret_is_masked_too() {
    let files =
        [("kustomization.yaml", "secretGenerator:\n- {name: db, envs: [db.env]}\n"), ("db.env", "KEY=hunter2\n")];
    let user = User::opens("db.env", &files, "");
    assert_eq!(user.0.get_by_role_and_label(Role::MultilineTextInput, "Source").value().unwrap(), "***********");
}

#[test]
fn each_kind_of_path_leads_to_its_file() {
    let kustomization = "resources: [app.yaml, base]\ncomponents: [parts/extra]\npatches:\n- path: patch.yaml\n\
                         configMapGenerator:\n- {name: a, files: [key=a.conf], envs: [a.env]}\n\
                         helmCharts:\n- {name: web, valuesFile: values.yaml}\n";
    let files = [
        ("kustomization.yaml", kustomization),
        ("app.yaml", APP),
        ("patch.yaml", PATCH),
        ("base/kustomization.yaml", "resources: []\n"),
        ("parts/extra/kustomization.yml", "kind: Component\n"),
        ("a.conf", "a"),
        ("a.env", "A=b"),
        ("values.yaml", "a: b"),
    ];
    let mut user = User::opens("kustomization.yaml", &files, "");
    for (word, place) in [
        ("[app", "app.yaml:1"),
        (", ba", "base/kustomization.yaml:1"),
        ("[parts", "parts/extra/kustomization.yml:1"),
        ("path: pat", "patch.yaml:1"),
        ("key=", "a.conf:1"),
        ("[a.e", "a.env:1"),
        ("valuesFile: v", "values.yaml:1"),
    ] {
        user.goes_after(Side::Left, word);
        user.presses(Modifiers::NONE, Key::F12);
        assert_eq!(user.destination(), place);
    }
}

#[test]
fn an_application_leads_to_its_folder_and_its_values() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n  \
                       destination: {server: 'https://kubernetes.default.svc'}\n  source:\n    \
                       repoURL: https://git.test/a.git\n    path: chart\n    helm: {valueFiles: [prod.yaml]}\n";
    let chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
    let files = [("apps/web.yaml", application), ("chart/Chart.yaml", chart), ("chart/prod.yaml", "a: b\n")];
    let mut user = User::opens("apps/web.yaml", &files, "");
    for (word, place) in [("path: ch", "chart/Chart.yaml:1"), ("[prod", "chart/prod.yaml:1")] {
        user.goes_after(Side::Left, word);
        user.presses(Modifiers::NONE, Key::F12);
        assert_eq!(user.destination(), place);
    }
}
