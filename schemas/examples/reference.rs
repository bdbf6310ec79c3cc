//! Writes the reference pages into the folder that its argument names.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: reference FOLDER")?);
    fs::create_dir_all(&folder)?;
    for (name, text) in hullform_schemas::reference::pages().map_err(|error| error.to_string())? {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}
