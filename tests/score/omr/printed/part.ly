\version "2.24.0"
\header { title = "Two pieces" tagline = ##f }
\score { \new Staff \compressMMRests {
  \key d \major \time 4/4
  \repeat volta 2 { d'4 fis' a' c'' | c''4 b'8 bes' bes'2~ | bes'4 a' \grace e''8 d''2 | }
  \alternative { { g'4 fis' e'2 | } { e'4 cis' d'2 | } } \break
  R1*12 | \ottava #1 d'''4 e''' fis''' g''' | a'''4 g''' fis''' e''' \ottava #0 | d''2 r | R1*4 \bar "||" \break
  \key f \major f'4 a' bes' c'' | \clef bass bes,4 a, g, f, | \clef alto c'4 d' e' f' |
  \clef treble gisis'4 a' beses'2 \bar "|."
} }
\score { \new Staff {
  \key g \major \time 3/4
  g'4 a' b' | \segnoMark 1 c''4 b' a' | b'4 a' g' | fis'2 d'4 \codaMark 1 | g'4 b' d'' | \break
  e''4 d'' c'' | b'2 a'4 \jump "D.S. al Coda" \bar "||" \codaMark 1 c''4 a' fis' | g'2. \bar "|."
} }
