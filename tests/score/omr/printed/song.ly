\version "2.24.0"
\header { tagline = ##f }
<<
  \new Staff \with { \magnifyStaff #5/6 } { \key es \major \time 6/8 \autoBeamOff
    \partial 8 bes'8 | es''4 d''8 c''4 bes'8 | as'4 g'8 f'4. | g'8 as' bes' c''4 d''8 | es''4. r4 \bar "|." }
  \addlyrics { The sun is on the o -- pen hill, o -- ver the field and home. }
  \new PianoStaff <<
    \new Staff { \key es \major r8 | <g bes es'>4. <as c' es'> | <c' f'>4. <bes d'> | es'8 f' g' as'4 f'8 | <es' g'>4. r4 }
    \new Staff { \clef bass \key es \major r8 | es4. as, | f,4. bes, | es4. bes, | es,4. r4 }
  >>
>>
