//! Sums typed into number fields, such as `2*(1.5+3)`, `360/7` or `+=0.25`.

/// Far more than anyone types, and few enough that nesting can't overflow the stack.
const MOST_CHARACTERS: usize = 200;

/// What a number field was told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    /// Become this.
    Exactly(f64),
    /// Multiply each entity's own value by `factor`, and add `offset`.
    Relative { factor: f64, offset: f64 },
}

impl Amount {
    /// Reads a sum, or one after `+=`, `-=`, `*=` or `/=`. The field's `unit` may follow it.
    pub fn parse(text: &str, unit: &str) -> Result<Self, String> {
        let text = text.trim();
        let text = text.strip_suffix(unit).unwrap_or(text);
        let relative = |factor, offset| Self::Relative { factor, offset };
        Ok(match text.split_at_checked(2) {
            Some(("+=", sum)) => relative(1.0, evaluate(sum)?),
            Some(("-=", sum)) => relative(1.0, -evaluate(sum)?),
            Some(("*=", sum)) => relative(evaluate(sum)?, 0.0),
            Some(("/=", sum)) => relative(finite(evaluate(sum)?.recip())?, 0.0),
            _ => Self::Exactly(evaluate(text)?),
        })
    }

    /// What `value` becomes.
    pub fn applied_to(self, value: f64) -> f64 {
        match self {
            Self::Exactly(amount) => amount,
            Self::Relative { factor, offset } => value * factor + offset,
        }
    }
}

fn evaluate(text: &str) -> Result<f64, String> {
    if text.chars().nth(MOST_CHARACTERS).is_some() {
        return Err(format!("it is longer than {MOST_CHARACTERS} characters"));
    }
    let text = text.to_lowercase().replace(',', ".").replace('−', "-").replace('×', "*").replace('÷', "/");
    let mut parser = Parser(&text);
    let value = parser.sum()?;
    if parser.0.trim().is_empty() { finite(value) } else { Err(parser.unexpected()) }
}

fn finite(value: f64) -> Result<f64, String> {
    if (value as f32).is_finite() { Ok(value) } else { Err("the result is not a finite number".into()) }
}

/// Recursive descent over what is left of the text.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn unexpected(&self) -> String {
        match self.0.trim() {
            "" => "it ends too soon".into(),
            rest => format!("\"{rest}\" is not understood"),
        }
    }

    fn sum(&mut self) -> Result<f64, String> {
        let mut value = self.product()?;
        loop {
            value = match () {
                () if self.take("+") => value + self.product()?,
                () if self.take("-") => value - self.product()?,
                () => return Ok(value),
            };
        }
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut value = self.signed()?;
        loop {
            value = match () {
                () if self.take("*") => value * self.signed()?,
                () if self.take("/") => value / self.signed()?,
                () if self.take("%") => value % self.signed()?,
                () => return Ok(value),
            };
        }
    }

    fn signed(&mut self) -> Result<f64, String> {
        if self.take("-") {
            return Ok(-self.signed()?);
        }
        self.take("+");
        let base = self.atom()?;
        Ok(if self.take("^") { base.powf(self.signed()?) } else { base })
    }

    fn atom(&mut self) -> Result<f64, String> {
        if self.take("pi") {
            Ok(std::f64::consts::PI)
        } else if self.take("sqrt") {
            Ok(self.atom()?.sqrt())
        } else if self.take("(") {
            let value = self.sum()?;
            if self.take(")") { Ok(value) } else { Err(self.unexpected()) }
        } else {
            self.number()
        }
    }

    fn number(&mut self) -> Result<f64, String> {
        let text = self.0.trim_start();
        let is_part = |(at, character): &(usize, char)| match character {
            '+' | '-' => text[..*at].ends_with('e'),
            _ => character.is_ascii_digit() || ".e".contains(*character),
        };
        let (digits, rest) = text.split_at(text.char_indices().take_while(is_part).count());
        let value = digits.parse().map_err(|_| self.unexpected())?;
        self.0 = rest;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_follow_the_usual_rules() {
        for (text, expected) in [
            ("1 + 2*3", 7.0),
            ("(1+2) * -3", -9.0),
            ("8/2/2 - 1 - 1", 0.0),
            ("-2^2", -4.0),
            ("2^-1", 0.5),
            ("1,5 m", 1.5),
            ("−2.5E-1×4", -1.0),
            ("sqrt(9) + 370%360", 13.0),
            ("+=2*2", 14.0),
            ("/=4", 2.5),
        ] {
            assert_eq!(Amount::parse(text, "m").map(|amount| amount.applied_to(10.0)), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_is_not_a_finite_number_is_refused() {
        for text in ["", "nan", "inf", "1/0", "/=0", "1e39", "2 3", "(1", "1+", "sqrt(-1)", "é", &"(".repeat(100_000)]
        {
            assert!(Amount::parse(text, "").is_err(), "{text}");
        }
    }

    #[test]
    fn random_text_gives_a_finite_number_or_a_reason() {
        let mut rng = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "0123456789.e+-*/^%()= ×π".chars().collect();
        for _ in 0..5000 {
            let text: String = (0..rng.usize(..9)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            match Amount::parse(&text, "°") {
                Ok(amount) => assert!(amount.applied_to(1.0).is_finite(), "{text}"),
                Err(reason) => assert!(!reason.is_empty()),
            }
        }
    }
}
