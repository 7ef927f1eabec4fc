// The complex functions of C's library, which libdevice lacks, for kernels that
// pass a complex number as two doubles. The build turns this into bitcode.

typedef double _Complex Complex;

// NOLINTBEGIN(clang-diagnostic-reserved-identifier,
// readability-identifier-naming)
double __nv_asinh(double);
double __nv_atan2(double, double);
double __nv_cos(double);
double __nv_cosh(double);
double __nv_exp(double);
double __nv_hypot(double, double);
double __nv_log(double);
double __nv_log1p(double);
double __nv_sin(double);
double __nv_sinh(double);
// NOLINTEND(clang-diagnostic-reserved-identifier,
// readability-identifier-naming)

static const double ln2 = 0.693147180559945309417;
static const double ln10 = 2.30258509299404568402;
static const double infinity = __builtin_inf();
/// Squares overflow above `huge`, and vanish below `tiny`.
static const double huge = 0x1p500, tiny = 0x1p-500;

static Complex make(double x, double y) { return __builtin_complex(x, y); }
static double magnitude(double x) { return __builtin_fabs(x); }
static double withSign(double x, double sign) {
  return __builtin_copysign(x, sign);
}
static double larger(double x, double y) {
  return __builtin_fmax(magnitude(x), magnitude(y));
}
static Complex timesMinusI(Complex z) { return make(__imag__ z, -__real__ z); }

/// Returns `factor * e^x`, even where e^x alone overflows.
static double timesExp(double factor, double x) {
  if (factor == 0)
    return factor;
  if (!(x > 700))
    return factor * __nv_exp(x);
  double root = __nv_exp(x / 2);
  return factor * root * root;
}

Complex csqrt(double x, double y) {
  if (__builtin_isinf(y))
    return make(infinity, y);
  if (x == 0 && y == 0)
    return make(0, y);
  double scale = larger(x, y) > huge   ? 0x1p-2
                 : larger(x, y) < tiny ? 0x1p54
                                       : 1;
  double a = x * scale * scale;
  double b = y * scale * scale;
  double major = __builtin_sqrt((magnitude(a) + __nv_hypot(a, b)) / 2) / scale;
  double minor = magnitude(y) / (2 * major);
  return x >= 0 ? make(major, withSign(minor, y))
                : make(minor, withSign(major, y));
}

Complex cexp(double x, double y) {
  if (__builtin_isinf(x) && !__builtin_isfinite(y))
    return x < 0 ? make(0, 0) : make(x, y - y);
  return make(timesExp(__nv_cos(y), x), timesExp(__nv_sin(y), x));
}

Complex clog(double x, double y) {
  double angle = __nv_atan2(y, x);
  double major = larger(x, y);
  if (major > huge)
    return make(__nv_log(__nv_hypot(x / 2, y / 2)) + ln2, angle);
  if (major < tiny)
    return make(__nv_log(__nv_hypot(x * 0x1p54, y * 0x1p54)) - 54 * ln2, angle);
  if (major < 0.5 || major > 2 || __builtin_isnan(angle))
    return make(__nv_log(__nv_hypot(x, y)), angle);
  // Near the unit circle, the squares cancel against 1.
  double minor = __builtin_fmin(magnitude(x), magnitude(y));
  double square = major * major;
  double excess = __builtin_fma(minor, minor, square - 1) +
                  __builtin_fma(major, major, -square);
  return make(__nv_log1p(excess) / 2, angle);
}

Complex clog10(double x, double y) {
  Complex z = clog(x, y);
  return make(__real__ z / ln10, __imag__ z / ln10);
}

Complex cpow(double x, double y, double u, double v) {
  Complex z = clog(x, y);
  return cexp(u * __real__ z - v * __imag__ z, u * __imag__ z + v * __real__ z);
}

/// Returns `factor` times the sinh or the cosh of `x`.
static double timesHyperbolic(double factor, double x, int isSinh) {
  double sign = isSinh ? withSign(1, x) : 1;
  if (factor == 0 || magnitude(x) > 700)
    return sign * timesExp(factor / 2, magnitude(x));
  if (isSinh && x == 0 && __builtin_isnan(factor))
    return x;
  return factor * (isSinh ? __nv_sinh(x) : __nv_cosh(x));
}

static Complex hyperbolic(double x, double y, int isSinh) {
  if (__builtin_isinf(x) && !__builtin_isfinite(y))
    return make(infinity, y - y);
  return make(timesHyperbolic(__nv_cos(y), x, isSinh),
              timesHyperbolic(__nv_sin(y), x, !isSinh));
}

Complex csinh(double x, double y) { return hyperbolic(x, y, 1); }
Complex ccosh(double x, double y) { return hyperbolic(x, y, 0); }

Complex ctanh(double x, double y) {
  if (__builtin_isinf(x) && !__builtin_isfinite(y))
    return make(withSign(1, x), withSign(0, y));
  double sine = __nv_sin(y);
  double cosine = __nv_cos(y);
  if (magnitude(x) > 22 && __builtin_isfinite(y))
    return make(withSign(1, x),
                4 * sine * cosine * __nv_exp(-2 * magnitude(x)));
  double sinh = __nv_sinh(x);
  double divisor = sinh * sinh + cosine * cosine;
  return make(x == 0 ? x : sinh * __nv_cosh(x) / divisor,
              y == 0 ? y : sine * cosine / divisor);
}

Complex csin(double x, double y) { return timesMinusI(csinh(-y, x)); }
Complex ccos(double x, double y) { return ccosh(-y, x); }
Complex ctan(double x, double y) { return timesMinusI(ctanh(-y, x)); }

// The inverse sine and cosine follow Kahan, "Branch cuts for complex elementary
// functions": products of the roots of 1 - z and 1 + z, which never cancel.
Complex casin(double x, double y) {
  if (larger(x, y) > huge)
    return make(__nv_atan2(x, magnitude(y)),
                withSign(__real__ clog(x, y) + ln2, y));
  Complex a = csqrt(1 - x, -y);
  Complex b = csqrt(1 + x, y);
  double divisor = __real__ a * __real__ b - __imag__ a * __imag__ b;
  return make(x == 0 ? x : __nv_atan2(x, divisor),
              __nv_asinh(__real__ a * __imag__ b - __imag__ a * __real__ b));
}

Complex cacos(double x, double y) {
  double height = -__imag__ casin(x, y);
  if (x == 0 || larger(x, y) > huge)
    return make(__nv_atan2(x == 0 ? 1 : magnitude(y), x), height);
  return make(
      2 * __nv_atan2(__real__ csqrt(1 - x, -y), __real__ csqrt(1 + x, y)),
      height);
}

Complex catan(double x, double y) {
  double size = magnitude(y);
  if (larger(x, y) > huge) {
    double radius = __nv_hypot(x / 2, y / 2);
    return make(__builtin_isnan(x) || __builtin_isnan(radius)
                    ? x + y
                    : __nv_atan2(withSign(1, x), 0),
                __builtin_isinf(radius) ? withSign(0, y)
                                        : y / 4 / radius / radius);
  }
  double gap = __nv_hypot(x, 1 - size);
  double height = gap < tiny ? (ln2 - __nv_log(gap)) / 2
                             : __nv_log1p(4 * size / (gap * gap)) / 4;
  return make(__nv_atan2(2 * x, (1 - size) * (1 + size) - x * x) / 2,
              y == 0 ? y : withSign(height, y));
}
