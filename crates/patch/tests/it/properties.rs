//! Random patches, judged by the `json-patch` crate.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use towpath_edit::{Change, Editor, Format, Missing, Path};
use towpath_patch::{Error, Jq, json_patch, merge};

use crate::support::{edit, value};

const SEEDS: u64 = 1000;
const KEYS: [&str; 4] = ["a", "b", "c", "d/~"];

fn random(rng: &mut Rng, depth: usize) -> Json {
    match rng.usize(if depth == 0 { 0..4 } else { 0..12 }) {
        0 => Json::Null,
        1 => rng.bool().into(),
        2 => rng.u8(..4).into(),
        3 => rng.choice(["x", "on", "1.10", "two\nlines"]).into(),
        4..8 => (0..rng.usize(..6))
            .map(|_| random(rng, depth - 1))
            .collect(),
        _ => (0..rng.usize(..5))
            .map(|_| (rng.choice(KEYS).unwrap(), random(rng, depth - 1)))
            .collect(),
    }
}

/// Mostly to a value that exists, or to a place next to one.
fn pointer(rng: &mut Rng, mut value: &Json) -> String {
    let mut pointer = String::new();
    while rng.u8(..5) > 0 {
        let (token, child) = match value {
            Json::Array(_) if rng.u8(..8) == 0 => ("-".to_owned(), None),
            Json::Array(items) => {
                let index = rng.usize(..=items.len());
                (index.to_string(), items.get(index))
            }
            Json::Object(entries) => {
                let key = rng.choice(KEYS).unwrap();
                (key.replace('~', "~0").replace('/', "~1"), entries.get(key))
            }
            _ => break,
        };
        pointer += &format!("/{token}");
        value = child.unwrap_or(&Json::Null);
    }
    pointer
}

/// Patches `before` as the middle of a file, in block style or in flow style.
fn patched(
    rng: &mut Rng,
    before: &Json,
    operation: impl FnMut(&mut Editor, usize) -> Result<Vec<Change>, Error>,
) -> Result<Json, Error> {
    let (head, tail) = ("# head\nv:   1.10 # v\n", "mode: 0755 # mode\n");
    let mut text = format!("{head}doc: {before}\n{tail}");
    if rng.bool() {
        let blank = format!("{head}doc:\n{tail}");
        let mut editor = Editor::new(Format::Yaml, &blank)?;
        editor.set(
            0,
            &Path::root().key("doc"),
            &value(&before.to_string()),
            Missing::Refuse,
        )?;
        text = editor.into_text();
    }
    let (after, _) = edit(Format::Yaml, &text, operation)?;
    assert!(after.starts_with(head) && after.contains(tail), "{after}");
    Ok(crate::support::json(&after)["doc"].take())
}

#[test]
fn merges_agree() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (before, patch) = (random(rng, 3), random(rng, 3));
        let mut expected = before.clone();
        ::json_patch::merge(&mut expected, &patch);
        let patch = value(&json!({"doc": patch}).to_string());
        let after = patched(rng, &before, |editor, document| {
            merge(editor, document, &patch)
        });
        assert_eq!(after.unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn json_patches_agree() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let before = random(rng, 3);
        let (mut expected, mut operations) = (json!({"doc": before}), Vec::new());
        let mut fails = false;
        while operations.len() < 6 && !fails {
            let op = rng.choice(["add", "add", "remove", "replace", "move", "copy", "test"]);
            let [from, path] = [(); 2].map(|()| format!("/doc{}", pointer(rng, &expected["doc"])));
            let operation = json!({"op": op, "from": from, "path": path, "value": random(rng, 2)});
            let theirs = [serde_json::from_value(operation.clone()).unwrap()];
            let failed = ::json_patch::patch(&mut expected, &theirs).is_err();
            if !failed || rng.u8(..20) == 0 {
                operations.push(value(&operation.to_string()));
                fails = failed;
            }
        }
        let after = patched(rng, &before, |editor, at| {
            json_patch(editor, at, &operations)
        });
        assert_eq!(
            after.ok(),
            (!fails).then(|| expected["doc"].take()),
            "seed {seed}"
        );
    }
}

#[test]
fn any_output_of_jq_is_reached() {
    for seed in 0..SEEDS / 5 {
        let rng = &mut Rng::with_seed(seed);
        let mut items: Vec<_> = (0..8).map(|_| random(rng, 2)).collect();
        let before = Json::from(&items[..6]);
        rng.shuffle(&mut items[3..]);
        items.swap(rng.usize(..8), rng.usize(..8));
        let expected = Json::from(&items[rng.usize(..3)..]);
        let jq = Jq::compile(&format!(".doc = {expected}")).unwrap();
        let after = patched(rng, &before, |editor, document| jq.apply(editor, document));
        assert_eq!(after.unwrap(), expected, "seed {seed}");
    }
}
