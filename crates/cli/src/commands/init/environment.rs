//! Tells from a file's path which environment it is for, and puts environments in order.

use towpath_model::did_you_mean;

/// From the first that a release reaches to the last.
const WORDS: [&[&str]; 8] = [
    &["dev", "develop", "development", "sandbox", "lab"],
    &["test", "testing", "tst", "int", "integration"],
    &["qa", "sit", "nonprod", "non"],
    &["uat", "acc", "acceptance", "perf"],
    &["staging", "stage", "stg"],
    &["preprod", "preproduction", "pre"],
    &["canary"],
    &["prod", "production", "prd", "live"],
];
/// Where a name that is none of those goes: before anything that serves users.
const UNKNOWN: usize = 5;

/// Folders whose entries are environments, whatever they are called.
const HOLDERS: [&str; 6] = [
    "env",
    "envs",
    "environments",
    "overlays",
    "stages",
    "clusters",
];
const NOT_ENVIRONMENTS: [&str; 9] = [
    "base", "bases", "common", "shared", "default", "defaults", "example", "sample", "local",
];
/// What a file's name says besides its environment.
const FILLERS: [&str; 5] = ["values", "auto", "terraform", "kustomization", "vars"];

#[derive(Clone)]
pub(super) struct Environment {
    pub(super) name: String,
    /// False for the likes of `values-ha.yaml`, which may be a variant rather than a place.
    pub(super) is_certain: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Suffix,
    Held,
    HasWord,
    IsWord,
}

/// Goes by the part of the path that gives the strongest sign and, among equals, by the last.
pub(super) fn of(file: &str) -> Option<Environment> {
    let (mut parts, mut signs): (Vec<_>, _) = (file.split('/').collect(), Vec::new());
    let name = parts.pop()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_variant = stem.contains("values") || name.ends_with(".tfvars");
    parts.push(stem);
    for (index, part) in parts.iter().enumerate() {
        let is_file = index + 1 == parts.len();
        let mut words = words(part);
        words.retain(|word| !(is_file && FILLERS.contains(&word.as_str())));
        if words.is_empty()
            || words
                .iter()
                .any(|it| NOT_ENVIRONMENTS.contains(&it.as_str()))
        {
            continue;
        }
        let is_held = index > 0 && HOLDERS.contains(&parts[index - 1]);
        let known = words.iter().position(|word| word_rank(word).is_some());
        let sign = match known {
            Some(_) if words.len() == 1 => Sign::IsWord,
            Some(_) if is_held || is_file => Sign::HasWord,
            None if is_held => Sign::Held,
            // Such a folder is as likely to be an application: `test-runner`.
            Some(_) => Sign::Suffix,
            None if is_file && is_variant => Sign::Suffix,
            None => continue,
        };
        // In `shop-prod.yaml` the first word is the application, but in `eu-prod/` it is a region.
        words.drain(..known.filter(|_| is_file && !is_held).unwrap_or(0));
        signs.push((sign, words.join("-")));
    }
    let (sign, name) = signs.into_iter().max_by(|a, b| a.0.cmp(&b.0))?;
    Some(Environment {
        name,
        is_certain: sign > Sign::Suffix,
    })
}

/// In lower case, and so fit for a resource's name.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    (words.filter(|word| !word.is_empty()))
        .map(str::to_ascii_lowercase)
        .collect()
}

fn word_rank(word: &str) -> Option<usize> {
    let word = word.trim_end_matches(|character: char| character.is_ascii_digit());
    WORDS.iter().position(|words| words.contains(&word))
}

/// By its earliest word, so that `prod-canary` and `pre-prod` come before `prod`.
fn rank(name: &str) -> Option<usize> {
    name.split('-').filter_map(word_rank).min()
}

pub(super) fn has_known_word(name: &str) -> bool {
    rank(name).is_some()
}

pub(super) fn sort(names: &mut Vec<String>) {
    names.sort_by_key(|name| (rank(name).unwrap_or(UNKNOWN), name.clone()));
    names.dedup();
}

/// Whether it is safe to guess that releases may go there unasked.
pub(super) fn is_for_development(name: &str) -> bool {
    let mut ranks = name.split('-').filter_map(word_rank).peekable();
    ranks.peek().is_some() && ranks.all(|rank| rank <= 1)
}

pub(super) fn check(chosen: &[String], known: &[String]) -> Result<(), String> {
    for (index, name) in chosen.iter().enumerate() {
        if chosen[..index].contains(name) {
            return Err(format!("`{name}` is given twice"));
        }
        if !known.contains(name) {
            let mut known = known.to_vec();
            sort(&mut known);
            let hint = match did_you_mean(name, &known) {
                hint if hint.is_empty() => format!("; choose from {}", known.join(", ")),
                hint => hint,
            };
            return Err(format!("there is no environment `{name}`{hint}"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_its_environment() {
        for (file, expected) in [
            ("chart/values-dev.yaml", Some("dev")),
            ("chart/values.Prod_EU.yml", Some("prod-eu")),
            ("shop-staging-values.yaml", Some("staging")),
            ("apps/test-runner/qa/values.yaml", Some("qa")),
            ("envs/blue/web/values.yaml", Some("blue")),
            ("overlays/eu-prod/kustomization.yaml", Some("eu-prod")),
            ("overlays/prod/eu/kustomization.yaml", Some("prod")),
            ("infra/prod2.auto.tfvars", Some("prod2")),
            ("overlays/base/kustomization.yaml", None),
            ("charts/devices/values.yaml", None),
            ("terraform.tfvars", None),
        ] {
            assert_eq!(of(file).map(|it| it.name).as_deref(), expected, "{file}");
        }
    }

    #[test]
    fn production_comes_last() {
        let ordered = [
            "dev",
            "qa",
            "staging",
            "blue",
            "pre-prod",
            "prod-canary",
            "eu-prod",
            "prod",
        ];
        let mut names: Vec<_> = ordered.iter().rev().map(|it| it.to_string()).collect();
        sort(&mut names);
        assert_eq!(names, ordered);
        assert!(is_for_development("dev-eu") && !is_for_development("prod-test"));
    }
}
