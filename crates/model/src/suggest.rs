/// "; did you mean `name`?" when one of `known` is close to `typed`, else nothing.
pub fn did_you_mean(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let typed = typed.to_lowercase();
    let tolerance = (typed.chars().count() / 3).clamp(1, 4);
    let distance = |name: &str| strsim::osa_distance(&typed, &name.to_lowercase());
    known
        .into_iter()
        .map(|name| (distance(name.as_ref()), name))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| format!("; did you mean `{}`?", name.as_ref()))
        .unwrap_or_default()
}
