use towpath_steps::Catalog;

use super::Ended;
use crate::exit::Exit;
use crate::ui::Ui;

pub(super) fn run(ui: &Ui) -> Ended {
    let schema = towpath_model::manifest_schema(&Catalog);
    ui.result(&schema, || ui.print_raw(&format!("{schema:#}\n")))?;
    Ok(Exit::Done)
}
