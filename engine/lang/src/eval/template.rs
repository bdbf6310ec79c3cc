//! String templates. One with unknown parts keeps its known text and its holes.

use hullform_model::value::Piece;
use hullform_model::{Diagnostic, Marks, Type, Value};

use super::{Evaluated, Evaluator};
use crate::syntax::TemplatePart;

const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Rendering {
    pieces: Vec<Piece>,
    marks: Marks,
    bytes: usize,
}

impl Rendering {
    fn push(&mut self, piece: Piece) -> Evaluated<()> {
        self.bytes += if let Piece::Text(text) = &piece { text.len().max(1) } else { 64 };
        if self.bytes > MAX_BYTES {
            return Err(Diagnostic::error("string too long")
                .detail(format!("A template may give {} MiB.", MAX_BYTES >> 20)));
        }
        self.pieces.push(piece);
        Ok(())
    }
}

impl Evaluator<'_> {
    pub(super) fn template(&self, parts: &[TemplatePart]) -> Evaluated {
        let mut out = Rendering::default();
        self.render(parts, &mut out)?;
        Ok(Value::from_pieces(out.pieces).marked(&out.marks))
    }

    fn render(&self, parts: &[TemplatePart], out: &mut Rendering) -> Evaluated<()> {
        for part in parts {
            match part {
                TemplatePart::Text(expr) => {
                    let text = self.eval_as(expr, &Type::String, "template value")?;
                    out.marks.add(text.marks());
                    match text.as_unknown() {
                        Some(unknown) => {
                            unknown.pieces().iter().try_for_each(|p| out.push(p.clone()))?
                        }
                        None => {
                            out.push(Piece::Text(text.as_str().unwrap_or_default().to_owned()))?
                        }
                    }
                }
                TemplatePart::If { condition, then, otherwise } => {
                    let condition = self.eval_as(condition, &Type::Bool, "condition")?;
                    out.marks.add(condition.marks());
                    match condition.as_bool() {
                        Some(holds) => self.render(if holds { then } else { otherwise }, out)?,
                        None => out.push(Piece::Hole(None))?,
                    }
                }
                TemplatePart::For(head, body) => {
                    let (known, marks) = self.repeat(head, |inner| inner.render(body, out))?;
                    out.marks.add(&marks);
                    if !known {
                        out.push(Piece::Hole(None))?;
                    }
                }
            }
        }
        Ok(())
    }
}
