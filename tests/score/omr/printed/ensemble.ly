\version "2.24.0"
\header { tagline = ##f }
\layout { \context { \Staff \RemoveEmptyStaves } }
\new StaffGroup <<
  \new Staff { \key f \major c'''4 bes'' a'' g'' | f''2 a'' | g''1 | \break R1*3 \break a''4 g'' f'' e'' | f''1 \bar "|." }
  \new Staff { \key g \major b'4 a' g' fis' | g'2 b' | a'1 | d''4 c'' b' a' | g'2 fis' | g'1 | b'4 c'' d'' fis' | g'1 }
  \new Staff { \clef alto \key f \major f'4 d' c' bes | a2 c' | e'1 | R1*3 | c'4 d' c' bes | a1 }
  \new Staff { \clef bass \key f \major f4 bes, c c | f,2 f | c1 | f4 g a bes | c'2 c | f1 | f4 bes, c c | f,1 }
>>
