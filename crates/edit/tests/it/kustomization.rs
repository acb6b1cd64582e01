use towpath_edit::Error;
use towpath_edit::kustomization::{ImageOverride, set_image};

use crate::support::{check_forms, edit};

/// Sets the image `app`. An empty field is left out.
fn run(before: &str, [new_name, tag, digest]: [&str; 3]) -> Result<String, Error> {
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let image = ImageOverride {
        name: "app".into(),
        new_name: given(new_name),
        tag: given(tag),
        digest: given(digest),
    };
    edit(before, |editor| set_image(editor, &image))
}

#[test]
fn an_entry_ends_up_as_kustomize_would_leave_it() {
    let file = |fields: &str| {
        format!("images:\n- name: other\n  newTag: v1\n- name: app\n{fields}\n# end\n")
    };
    for (before, image, after) in [
        (
            "  newTag: 'v1' # why\n",
            ["", "v2", ""],
            "  newTag: 'v2' # why\n",
        ),
        ("  newTag: v1\n", ["", "v1", ""], "  newTag: v1\n"),
        (
            "  newTag: 2.39.1\n",
            ["", "2.40", ""],
            "  newTag: \"2.40\"\n",
        ),
        (
            "  newTag: v1\n  digest: sha256:aa\n",
            ["", "v2", ""],
            "  newTag: v2\n",
        ),
        (
            "  newTag: v1\n",
            ["", "", "sha256:bb"],
            "  digest: sha256:bb\n",
        ),
        (
            "  newTag: v1\n",
            ["", "v2", "sha256:bb"],
            "  newTag: v2\n  digest: sha256:bb\n",
        ),
        (
            "  newTag: v1\n",
            ["m/app", "*", "*"],
            "  newName: m/app\n  newTag: v1\n",
        ),
        (
            "  newName: m/app\n  newTag: v1\n",
            ["*", "v2", ""],
            "  newName: m/app\n  newTag: v2\n",
        ),
        (
            "  newName: m/app\n  newTag: v1\n",
            ["", "v2", ""],
            "  newTag: v2\n",
        ),
        ("  newTag: v1\n", ["app", "v2", ""], "  newTag: v2\n"),
        (
            "  tagSuffix: -x\n  other: 1\n",
            ["", "v2", ""],
            "  newTag: v2\n  other: 1\n",
        ),
    ] {
        check_forms(&file(before), &file(after), |text| run(text, image));
    }
}

#[test]
fn the_entry_and_the_list_are_created() {
    for (before, after) in [
        (
            "resources:\n  - base\n",
            "resources:\n  - base\nimages:\n  - name: app\n    newTag: v2\n",
        ),
        (
            "images: # none\nkind: K\n",
            "images: # none\n- name: app\n  newTag: v2\nkind: K\n",
        ),
        ("images: []\n", "images:\n- name: app\n  newTag: v2\n"),
        (
            "images: [{name: apple}]\n",
            "images: [{name: apple}, {name: app, newTag: v2}]\n",
        ),
        (
            "images: [{name: app}, {name: app, newTag: v1}]",
            "images: [{name: app, newTag: v2}, {name: app, newTag: v2}]",
        ),
        ("", "images:\n- name: app\n  newTag: v2\n"),
    ] {
        check_forms(before, after, |text| run(text, ["*", "v2", ""]));
    }
}

#[test]
fn a_malformed_file_is_refused() {
    let error = run("kind: K\nimages: {name: app}\n", ["", "v2", ""]).unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.position()),
        ("`images` must be a list", Some((2, 9)))
    );
    assert!(
        run("images: []\nimages: []\n", ["", "v2", ""])
            .unwrap_err()
            .to_string()
            .contains("ambiguous")
    );
}
