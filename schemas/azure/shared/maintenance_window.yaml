# A recurring window. The paths are those of a flat document, which the provider reshapes.
- name: frequency
  description: The unit of `interval`, and how a day is picked.
  type: string
  presence: required
  path: frequency
  one_of: [Daily, Weekly, AbsoluteMonthly, RelativeMonthly]
  compare: ignore_case
- name: interval
  description: Days, weeks or months between windows.
  type: integer
  presence: required
  path: interval
  min: 1
- name: duration
  description: Hours that a window lasts.
  type: integer
  presence: required
  path: durationHours
  min: 4
  max: 24
- name: day_of_week
  description: For `Weekly` and `RelativeMonthly`.
  type: string
  path: dayOfWeek
  one_of: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  compare: ignore_case
- name: week_index
  description: For `RelativeMonthly`.
  type: string
  path: weekIndex
  one_of: [First, Second, Third, Fourth, Last]
  compare: ignore_case
- name: day_of_month
  description: For `AbsoluteMonthly`.
  type: integer
  path: dayOfMonth
  min: 1
  max: 31
- name: start_time
  description: The time of day, as `HH:MM`.
  type: string
  path: startTime
  default: '00:00'
  pattern: '\d\d:\d\d'
- name: utc_offset
  description: The time zone, such as `+01:00`.
  type: string
  path: utcOffset
  default: '+00:00'
  pattern: '[-+]\d\d:\d\d'
- name: start_date
  description: The first day on which it applies, as an RFC 3339 time.
  type: string
  presence: optional_computed
  path: startDate
  follows: [frequency, interval, duration, day_of_week, week_index, day_of_month, start_time, utc_offset, not_allowed]
  sent_as: date
  compare: date
- name: not_allowed
  description: Days on which there is no window.
  type: blocks
  path: notAllowedDates
  fields:
    - name: start
      description: The first, as an RFC 3339 time.
      type: string
      presence: required
      path: start
      sent_as: date
      compare: date
    - name: end
      description: The last.
      type: string
      presence: required
      path: end
      sent_as: date
      compare: date
