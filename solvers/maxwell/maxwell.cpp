#include <numbers>

#include "seam/solvers/maxwell/stages.hpp"
#include "seam/solvers/solvers.hpp"

namespace seam {
namespace maxwell {

constexpr double light_speed = 299'792'458, mu0 = 1.25663706127e-6, eps0 = 1 / (mu0 * light_speed * light_speed);

enum class Side { pec, pmc, cpml };

struct Materials {
  Formula permittivity, permeability, conductivity;

  bool are_uniform() const { return permittivity.constant() && permeability.constant() && conductivity.constant(); }
};

/// Roden and Gedney's layer, with Taflove's cubic grading. Below the shift's frequency it absorbs less, and in return
/// static fields do not drift.
template <class Of, int Dims>
void set_cpml_profiles(SetupBase& setup, double fastest, double dt) {
  static_for<Dims>([&](auto axis) {
    const auto rates = [=](const Grid& grid, int index) {
      constexpr double cells_in_the_longest_wave = 1000;
      const double depth = grid.depth_in_layers(axis, index + (Of::is_electric ? 0 : 0.5));
      const double courant = fastest * dt / grid.spacing[axis];
      const double damping = 3.2 * courant * std::pow(depth, 3);
      const double shift = 2 * std::numbers::pi / cells_in_the_longest_wave * courant * (1 - depth);
      const double retention = std::exp(-damping - shift);
      return std::pair(retention, damping / (damping + shift) * (retention - 1));
    };
    setup.profile<typename Of::template Retention<axis>>([=](const Grid& grid, int i) { return rates(grid, i).first; });
    setup.profile<typename Of::template Uptake<axis>>([=](const Grid& grid, int i) { return rates(grid, i).second; });
  });
}

/// Returns whether there is a CPML, which a conductor backs.
inline bool set_sides(SetupBase& setup) {
  const Entry thickness = setup.input()["cpml_cells"];
  const int cells = thickness ? static_cast<int>(thickness.integer(1, 1 << 20)) : 10;
  const auto sides = setup.sides(R"("pec", "pmc" or "cpml")", [](const Entry& entry) {
    return static_cast<Side>(entry.choice(std::array<std::string_view, 4>{"pec", "pmc", "cpml", "periodic"}));
  });
  bool has_cpml = false;
  for (int axis = 0; axis < 3; ++axis)
    for (const int side : {0, 1}) {
      if (!sides[axis][side]) continue;
      if (sides[axis][side] == Side::cpml) setup.layer(axis, side, cells, thickness.origin()), has_cpml = true;
      static_for<3>([&](auto a) {
        const bool is_e_odd = (a != axis) != (sides[axis][side] == Side::pmc);
        setup.wall<Electric::Own<a>>(axis, side, {.odd = is_e_odd});
        setup.wall<Magnetic::Own<a>>(axis, side, {.odd = !is_e_odd});
      });
    }
  return has_cpml;
}

/// A source is a current along an axis or a vector. A probe records all six components.
inline void set_points(SetupBase& setup, const Materials& materials, double dt) {
  const auto names = []<class Of>(Of /*half*/) {
    return std::vector{Of::template Own<0>::id.name, Of::template Own<1>::id.name, Of::template Own<2>::id.name};
  };
  const auto permittivity = materials.permittivity.sampler(setup.grid());
  const auto conductivity = materials.conductivity.sampler(setup.grid());
  const auto feeds = [=](const Entry& source) {
    const Entry direction = source["direction"];
    const auto along = direction.is_list() ? 3 : direction.choice(std::array<std::string_view, 3>{"x", "y", "z"});
    std::vector<Feed> all;
    for (int axis = 0; axis < 3; ++axis) {
      const double share = direction.is_list()               ? components(direction, 3)[axis].number()
                           : static_cast<int>(along) == axis ? 1
                                                             : 0;
      const auto gain = [=](Index edge) {
        double sum = 0;
        for_each(Box{edge - Index{1, 1, 1}.with(axis, 0), edge + Index{1, 1, 1}},
                 [&](Index cell) { sum += eps0 * permittivity(cell, 0) + dt / 2 * conductivity(cell, 0); });
        return -share * dt / (sum / 4);
      };
      if (share != 0) all.push_back({names(Electric{})[axis], gain});
    }
    return all;
  };
  std::vector recorded = names(Electric{});
  std::ranges::copy(names(Magnetic{}), std::back_inserter(recorded));
  setup.points({.radius = 1, .moment = 0.5, .recorded = recorded, .feeds = feeds});
}

struct Physics {
  template <class Real, int Dims>
  Sequence operator()(Setup<Real, Dims> setup) const {
    const Entry input = setup.input();
    input.allow_only({"permittivity", "permeability", "conductivity", "cpml_cells"});
    static_for<3>([&](auto a) { setup.template initial<Electric::Own<a>>(); });
    static_for<3>([&](auto a) { setup.template initial<Magnetic::Own<a>>(); });
    const Materials materials{setup.formula(input["permittivity"], 1), setup.formula(input["permeability"], 1),
                              setup.formula(input["conductivity"], 0)};
    if (setup.range_of(materials.conductivity).least < 0)
      input["conductivity"].refuse("it may not be negative anywhere");
    const double fastest = light_speed / std::sqrt(setup.positive_range_of(materials.permittivity).least *
                                                   setup.positive_range_of(materials.permeability).least);
    const auto& h = setup.grid().spacing;
    const double dt = setup.time_step(1 / (fastest * std::hypot(1 / h[0], 1 / h[1], Dims == 3 ? 1 / h[2] : 0)));

    const bool has_cpml = set_sides(setup);
    set_cpml_profiles<Electric, Dims>(setup, fastest, dt), set_cpml_profiles<Magnetic, Dims>(setup, fastest, dt);
    set_points(setup, materials, dt);

    const auto step = [&]<bool HasCpml, class ForH, class ForE>(double mu, ForH for_h, double eps, ForE for_e) {
      const auto rates = [&](double over) {
        return std::array{Real(dt / over / h[0]), Real(dt / over / h[1]), Real(dt / over / h[2])};
      };
      return Sequence{setup.stages(Advance<Real, Dims, Magnetic, ForH, HasCpml>{rates(mu), for_h},
                                   Advance<Real, Dims, Electric, ForE, HasCpml>{rates(eps), for_e})};
    };
    if (!materials.are_uniform()) {
      setup.template give<Permittivity>(materials.permittivity),
          setup.template give<Permeability>(materials.permeability);
      setup.template give<Conductivity>(materials.conductivity);
      return step.template operator()<true>(mu0, Magnetizable<Real>{}, eps0, Dielectric<Real>{Real(dt / 2 / eps0)});
    }
    const double mu = mu0 * *materials.permeability.constant();
    const double eps = eps0 * *materials.permittivity.constant();
    const double loss = dt / 2 * *materials.conductivity.constant();
    const UniformMedium<Real> lossless{1};
    const UniformMedium<Real> lossy{Real((eps - loss) / (eps + loss))};
    return has_cpml ? step.template operator()<true>(mu, lossless, eps + loss, lossy)
                    : step.template operator()<false>(mu, lossless, eps + loss, lossy);
  }
};

}  // namespace maxwell

Solver maxwell_solver() { return make_solver<maxwell::Physics>("maxwell"); }

}  // namespace seam
