use towpath_edit::{Editor, Format};
use towpath_patch::{Image, ImageEdit, ImageField, set_image};

use crate::support::{assert_says, case};

fn digest() -> String {
    format!("sha256:{}", "9f".repeat(32))
}

/// An empty part is not given.
fn image(name: &str, new_name: &str, tag: &str, digest: &str) -> Image {
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    Image {
        name: name.into(),
        new_name: given(new_name),
        tag: given(tag),
        digest: given(digest),
        ..Image::default()
    }
}

fn set(text: &str, image: &Image) -> (String, ImageEdit) {
    let mut editor = Editor::new(Format::Yaml, text).unwrap();
    let edit = set_image(&mut editor, 0, image).unwrap();
    (editor.into_text(), edit)
}

#[test]
fn recorded_cases_hold() {
    let boat = "registry.example/boat";
    let anywhere = Image {
        anywhere: true,
        ..image(boat, "", "beta", "")
    };
    let selected = Image {
        paths: vec![ImageField::parse("spec.boats.[name=ferry-night].image").unwrap()],
        ..image(boat, "depot.example:5443/boat", "", "")
    };
    for (name, file, image) in [
        ("anywhere", "fleet", anywhere),
        ("custom-path-with-selector", "fleet", selected),
        (
            "tag-with-digest-in-cronjob",
            "job",
            image(boat, "", "v2", &digest()),
        ),
    ] {
        let text = |side| case(&format!("image-{name}/{side}/{file}.yaml"));
        assert_eq!(set(&text("before"), &image).0, text("after"));
    }
}

#[test]
fn each_part_of_a_reference_is_kept_or_dropped_by_rule() {
    let pod = |image: &str| format!("kind: Pod\nspec:\n  containers:\n  - image: {image} # c\n");
    let (digest, pinned) = (digest(), "docker.io/library/nginx:1@sha256:ab");
    for (before, change, after) in [
        (pinned, image("nginx", "a/b", "", ""), "a/b:1@sha256:ab"),
        (
            pinned,
            image("nginx", "", "2", ""),
            "docker.io/library/nginx:2",
        ),
        (
            "nginx:1",
            image("docker.io/nginx", "", "", &digest),
            &format!("nginx@{digest}"),
        ),
        (
            "r:5000/a",
            image("r:5000/a", "", "2", &digest),
            &format!("r:5000/a:2@{digest}"),
        ),
        ("APP_IMAGE", image("APP_IMAGE", "a", "2", ""), "a:2"),
        (
            "nginx-tools:1",
            image("nginx", "", "2", ""),
            "nginx-tools:1",
        ),
        (
            "r.example/nginx:1",
            image("nginx", "", "2", ""),
            "r.example/nginx:1",
        ),
    ] {
        assert_eq!(set(&pod(before), &change).0, pod(after));
    }
}

#[test]
fn workloads_are_covered_and_other_fields_are_not() {
    let spec = "{initContainers: [{image: 'a:old'}], containers: [{image: 'a:old', name: 'a:1'}], \
        ephemeralContainers: [{image: 'a:old'}], volumes: [{image: {reference: 'a:old'}}]}";
    for resource in [
        "{kind: Pod, spec: SPEC, image: 'a:1'}",
        "{kind: PodTemplate, template: {spec: SPEC}}",
        "{kind: Deployment, spec: {template: {spec: SPEC}}}",
        "{kind: Rollout, spec: {template: {spec: SPEC}}}",
        "{kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: SPEC}}}}}",
        "{kind: List, items: [{kind: PodList, items: [{spec: SPEC}]}]}",
    ] {
        let before = resource.replace("SPEC", spec);
        let (after, edit) = set(&before, &image("a", "", "new", ""));
        assert_eq!((&after, edit.matches), (&before.replace("old", "new"), 4));
        let (_, again) = set(&after, &image("a", "", "new", ""));
        assert_eq!((again.matches, again.changes.len()), (4, 0));
    }
}

#[test]
fn an_image_behind_an_alias_is_set_at_its_anchor() {
    for before in [
        "x: &i a:old\nkind: Pod\nspec: {containers: [{image: *i}, {image: *i}]}\n",
        "x: &c {image: a:old}\nkind: Pod\nspec: {containers: [*c, {<<: *c, name: b}]}\n",
    ] {
        let (after, edit) = set(before, &image("a", "", "new", ""));
        assert_eq!((after, edit.matches), (before.replace("old", "new"), 1));
    }
}

#[test]
fn kustomizations_have_their_entries_updated() {
    let digest = digest();
    for (before, change, after) in [
        (
            "images:\n- name: a # a\n  digest: sha256:ab\n- name: b\n  newTag: v1\n",
            image("a", "", "1.10", ""),
            "images:\n- name: a # a\n  newTag: \"1.10\"\n- name: b\n  newTag: v1\n",
        ),
        (
            "kind: Kustomization\nimages: [{name: app, newName: r/a, newTag: v1}]",
            image("r/a", "", "", &digest),
            &format!(
                "kind: Kustomization\nimages: [{{name: app, newName: r/a, digest: {digest}}}]"
            ),
        ),
        (
            "images: [{name: a, newTag: v1}]",
            image("a", "r/a", "", ""),
            "images: [{name: a, newTag: v1, newName: r/a}]",
        ),
        (
            "images: [{name: a, tag: v1}]",
            image("a", "", "v2", ""),
            "images: [{name: a, tag: v1}]",
        ),
    ] {
        assert_eq!(
            set(before, &change)
                .0
                .replace(&format!("\"{digest}\""), &digest),
            after
        );
    }
}

#[test]
fn extra_paths_say_whether_they_lead_anywhere() {
    let before = "apiVersion: g.example/v1\nkind: K\nspec: {l: [{i: 'a:1'}], x.y/z: 'a:1', o: b}\n";
    let field = |text| ImageField::parse(text).unwrap();
    let only = |group: &str, version: &str, kind: &str| {
        field("spec/l/i").for_kind(Some(group.into()), Some(version.into()), Some(kind.into()))
    };
    for (field, found, matches) in [
        (field("spec/l[]/i"), true, 1),
        (field("spec/x.y\\/z"), true, 1),
        (field("spec.x\\.y/z"), true, 1),
        (field(".spec.l[].i"), true, 1),
        (field("**.i"), true, 1),
        (field("spec.o"), true, 0),
        (field("spec.l.[i=b].i"), false, 0),
        (field("spec.l"), false, 0),
        (field("spec/m"), false, 0),
        (only("g.example", "v1", "K"), true, 1),
        (only("", "", "K"), true, 1),
        (only("h.example", "", ""), false, 0),
        (only("", "v2", ""), false, 0),
        (only("", "", "L"), false, 0),
    ] {
        let change = Image {
            paths: vec![field.clone()],
            ..image("a", "", "2", "")
        };
        let (_, edit) = set(before, &change);
        assert_eq!(
            (edit.paths_found, edit.changes.len()),
            (vec![found], matches),
            "{field}"
        );
    }
    for text in ["", "spec//i", "spec/l[name=a]/i", "spec.["] {
        assert_says(&ImageField::parse(text).unwrap_err(), "invalid");
    }
}

#[test]
fn malformed_images_are_refused() {
    for (image, reason) in [
        (image("a", "", "", ""), "nothing to set"),
        (image("", "", "1", ""), "invalid image name"),
        (image("a:1", "", "2", ""), "apart from the name"),
        (image("oci://r/a", "", "2", ""), "scheme"),
        (image("a", "r/App", "", ""), "lower-case"),
        (image("a", "r//a", "", ""), "invalid new image name"),
        (image("a", "r:port/a", "", ""), "invalid new image name"),
        (image("a", "", "1.0+b", ""), "invalid image tag"),
        (image("a", "", "-1", ""), "invalid image tag"),
        (image("a", "", "", "sha256:ab"), "invalid image digest"),
    ] {
        assert_says(&image.validate().unwrap_err(), reason);
    }
    for name in ["Reg.example:5000/a__b/c--d.e", "[::1]:5000/a"] {
        image(name, name, "_v1.0-A", "").validate().unwrap();
    }
}
