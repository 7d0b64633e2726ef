//! Numbers as programs and spreadsheets write them.

/// Besides the usual: a decimal comma, the sign −, true and false, and Fortran's 1.5D3 and 0.15-100.
#[inline]
pub fn number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| unusual(cell))
}

#[cold]
fn unusual(cell: &[u8]) -> Option<f64> {
    let mut text = str::from_utf8(cell).ok()?.to_ascii_lowercase().replace('−', "-");
    if let Ok(truth) = text.parse::<bool>() {
        return Some(f64::from(truth));
    }
    if let Some(sign) = text.len().checked_sub(4).filter(|&sign| is_bare_exponent(text.as_bytes(), sign)) {
        text.insert(sign, 'e');
    }
    text.replace(',', ".").replace('d', "e").parse().ok()
}

/// Fortran drops the E of an exponent that has three digits.
pub fn is_bare_exponent(word: &[u8], sign: usize) -> bool {
    let (mantissa, rest) = word.split_at(sign);
    mantissa.contains(&b'.')
        && mantissa.last().is_some_and(u8::is_ascii_digit)
        && matches!(rest, [b'+' | b'-', b'1'..=b'4', b'0'..=b'9', b'0'..=b'9', end @ ..] if matches!(end, [] | [b'+' | b'-', ..]))
}

#[inline]
pub fn looks_like_number(cell: &[u8]) -> bool {
    matches!(cell.first(), Some(b'0'..=b'9' | b'-' | b'+' | b'.'))
        && cell.last().is_some_and(u8::is_ascii_digit)
}

/// Such as +--+.
pub fn is_signs(cell: &[u8]) -> bool {
    cell.len() > 1 && cell.iter().all(|letter| matches!(letter, b'+' | b'-'))
}

pub fn letter_value(letter: u8) -> Option<f64> {
    match letter {
        b'+' => Some(1.0),
        b'-' => Some(-1.0),
        _ => char::from(letter).to_digit(10).map(f64::from),
    }
}
